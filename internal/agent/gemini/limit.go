package gemini

import (
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
)

// PrintedLimit implements agent.LimitPrinter. The client calls a throttle a RetryableQuotaError.
func (Host) PrintedLimit(output string, at time.Time) *agent.Limit {
	from := strings.LastIndex(output, "TerminalQuotaError")
	if from < 0 {
		return nil
	}
	return &agent.Limit{At: at, Resets: agent.ResetIn(output[from:], at), Final: true}
}
