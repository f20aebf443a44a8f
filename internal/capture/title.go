package capture

import (
	"github.com/stateport/stateport/timeline"
)

const untitled = timeline.Untitled

func firstTitle(events []*timeline.Event) string { return timeline.TitleOf(events) }
