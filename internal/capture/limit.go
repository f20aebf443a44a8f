package capture

import (
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/timeline"
)

// MetLimit reports whether a usage limit ended the turn that [Conversation.EndTurn] has recorded.
func (c *Conversation) MetLimit() bool {
	if c.event.Ending != "" {
		return c.event.Ending == agent.UsageLimit
	}
	history, err := c.history() // only the transcript has told
	if err != nil {
		return false
	}
	p := c.holder(history).port
	return p != nil && p.Last().Type == timeline.Stopped && p.Last().Text == timeline.StoppedByLimit
}
