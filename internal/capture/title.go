package capture

import (
	"slices"
	"strings"
	"unicode"

	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	titleSize = 80
	untitled  = "Untitled work"
)

// firstTitle returns a title from the first prompt that gives one, or "".
func firstTitle(events []*timeline.Event) string {
	for _, event := range events {
		if event.Type == timeline.Prompt && titleFrom(event.Text) != "" {
			return titleFrom(event.Text)
		}
	}
	return ""
}

// titleFrom returns the opening of a redacted prompt, or "" if all it says is to go on.
func titleFrom(prompt string) string {
	const goingOn = ` continue resume proceed carry go keep going pick on ahead up from where you we i it left off were was stopped
		the this that with work working task last previous session conversation please pls thanks thank ok okay yes y yep sure
		let s lets now and just again do finish hi hello hey `
	filler := strings.Fields(goingOn)
	words := strings.FieldsFunc(strings.ToLower(prompt), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	if !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(filler, word) }) {
		return ""
	}
	return opening(prompt)
}

// opening returns the first line, unless it is as short as "Fix this:" and needs what follows.
func opening(prompt string) string {
	if line, _, _ := strings.Cut(prompt, "\n"); len(line) > titleSize/4 {
		prompt = line
	}
	return prose.Clip(oneLine(prompt), titleSize)
}
