package capture

import (
	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

const untitled = timeline.Untitled

func firstTitle(events []*timeline.Event) string { return timeline.TitleOf(events) }

func titleFrom(prompt string) string { return prose.Title(prompt) }

func opening(prompt string) string { return prose.Opening(prompt) }
