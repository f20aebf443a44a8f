package cli

import (
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// suggestCommand also knows the words that people bring from other tools, and the types of events.
func suggestCommand(typed string, names []string) string {
	word := timeline.Type(strings.ToLower(typed))
	meant := map[timeline.Type]string{
		"init": "start", "new": "start", "note": "mark", "exec": "run", "stop": "end", "pause": "end", "log": "timeline",
		"handoff": "capsule", "resume": "continue", "replay": "room", "find": "search", "ls": "list", "install": "setup",
	}[word]
	switch {
	case word.IsMark():
		meant = "mark -t " + string(word)
	case word.IsRecord():
		meant = "add " + string(word)
	case meant == "":
		return prose.Suggest(typed, names)
	}
	return "; did you mean " + meant + "?"
}
