package copilot

import (
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// limitOf reads a session's error, which the client records once it has stopped retrying.
func limitOf(data lazyjson.Object, at time.Time) *agent.Limit {
	message := data.Text("message")
	switch data.Text("errorCode") {
	case "session_quota_exceeded": // a cap that the user set, and no plan's
		return nil
	case "user_weekly_rate_limited", "quota_exceeded":
		return &agent.Limit{Resets: agent.ResetIn(message, at), Final: true}
	}
	return agent.LimitIn(data.Text("errorType")+" "+message, at).GivenUp()
}
