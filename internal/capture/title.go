package capture

import (
	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

const untitled = "Untitled work"

// firstTitle returns a title from the first request, summary or proposed plan
// that gives one and that the events do not withdraw, or "".
func firstTitle(events []*timeline.Event) string {
	withdrawn := map[string]bool{}
	for _, event := range events {
		for _, name := range event.Withdraws {
			withdrawn[name] = true
		}
	}
	for _, event := range events {
		var title string
		switch {
		case event.Forgotten, withdrawn[event.UID], withdrawn[event.Source]:
		case event.Type == timeline.Prompt && event.Answers == "", event.Type == timeline.Proposal:
			title = prose.Title(event.Text)
		case event.Type == timeline.Summary:
			title = prose.FirstStatement(event.Text)
		}
		if title != "" {
			return title
		}
	}
	return ""
}

func titleFrom(prompt string) string { return prose.Title(prompt) }

func opening(prompt string) string { return prose.Opening(prompt) }
