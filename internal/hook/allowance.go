package hook

import (
	"context"
	"fmt"
	"time"

	"github.com/stateport/stateport/internal/agent"
)

// nearlySpent is the percentage of a plan's window at which the agent is told of it.
const nearlySpent = 90

// noteAllowance asks an agent whose plan is nearly spent for its next step, once in each window.
func (c *call) noteAllowance(ctx context.Context) {
	host, metered := c.host.(agent.Metered)
	if !metered || c.event.Subagent || !c.event.TakesText {
		return
	}
	used := host.Allowance(c.event.Transcript)
	if used.Percent < nearlySpent || !used.Resets.IsZero() && used.Resets.Before(c.Now()) {
		return
	}
	// The reported time wanders by a second or two within one window.
	if c.once(ctx, fmt.Sprint("allowance ", used.Resets.Round(time.Hour).Unix())) {
		c.tell(fmt.Sprintf("%.0f%% of this plan's allowance is used, and another agent may have to carry on. "+
			"Record your next step now with `stateport mark -t next \"...\"`, then keep working.", used.Percent))
	}
}
