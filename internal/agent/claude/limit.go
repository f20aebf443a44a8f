package claude

import (
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// limitOf reads the record of an error that ended a turn. Its code alone does
// not tell a plan's limit from a throttle: both are rate_limit.
func limitOf(record lazyjson.Object, at time.Time) *agent.Limit {
	for _, quota := range []lazyjson.Object{record.Object("quotaLimits"), record.Object("apiErrorParams").Object("rate_limit_info")} {
		if quota.Text("status") == "rejected" {
			return &agent.Limit{Resets: agent.UnixTime(quota.Get("resetsAt")), Final: true}
		}
	}
	message := agent.Content(record.Object("message").Get("content"))
	if record.Text("apiError") == "usage_limit_reached" || record.Text("error") == "billing_error" {
		return &agent.Limit{Resets: agent.ResetIn(message, at), Final: true}
	}
	return agent.LimitIn(message, at).GivenUp()
}

// Await implements agent.Lagging. The reset time is only in the error's record, which may follow its hook.
func (Host) Await(event agent.Event) {
	const attempts, pause = 25, 20 * time.Millisecond
	for i := 0; i < attempts && event.Ending == agent.UsageLimit && !endsInError(event.Transcript); i++ {
		time.Sleep(pause)
	}
}

func endsInError(transcript string) (ends bool) {
	agent.LastRecords(transcript, func(record lazyjson.Object) {
		if kind := record.Text("type"); kind == "user" || kind == "assistant" {
			ends = record.Get("isApiErrorMessage").True()
		}
	})
	return ends
}

// errorEnding tells a usage limit from other errors of the API.
func errorEnding(code, message string) agent.Ending {
	message = strings.ToLower(message)
	if code == "rate_limit" || code == "billing_error" || strings.Contains(message, "limit reached") || strings.Contains(message, "hit your limit") {
		return agent.UsageLimit
	}
	return agent.Errored
}
