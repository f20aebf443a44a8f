package opencode

import (
	"cmp"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// limitOf reads an error as ending does.
func limitOf(failure lazyjson.Object, at time.Time) *agent.Limit {
	details := failure.Object("data")
	return agent.LimitIn(failure.Text("type")+" "+cmp.Or(details.Text("message"), failure.Text("message"))+" "+details.Text("responseBody"), at)
}

// sleptOut returns the limit that a session is waiting out, or nil for a short wait or another error.
// The client sleeps for as long as the provider asks, and meanwhile writes nothing and never goes idle.
func sleptOut(payload lazyjson.Object) *agent.Limit {
	retry, now := payload.Object("retry"), payload.Get("timestamp").Time()
	next, message := retry.Get("next").Time(), retry.Text("message")
	reason := retry.Object("action").Text("reason")
	ofPlan := reason == "free_tier_limit" || reason == "account_rate_limit"
	switch long := next.Sub(now) > agent.LongestThrottle; {
	case long && (ofPlan || agent.ErrorEnding(message) == agent.UsageLimit):
		return &agent.Limit{At: now, Resets: next, Final: true}
	case ofPlan:
		return &agent.Limit{At: now, Resets: agent.ResetIn(message, now), Final: true}
	}
	return nil
}

// ending reads an error, whose details version 1 keeps under "data".
func ending(failure lazyjson.Object) agent.Ending {
	kind, details := cmp.Or(failure.Text("name"), failure.Text("type")), failure.Object("data")
	if kind == "MessageAbortedError" || kind == "aborted" {
		return agent.Interrupted
	}
	status := cmp.Or(string(details.Get("statusCode")), string(failure.Get("status")))
	return agent.ErrorEnding(status + " " + kind + " " + cmp.Or(details.Text("message"), failure.Text("message")))
}
