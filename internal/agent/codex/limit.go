package codex

import (
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Allowance implements agent.Metered.
func (Host) Allowance(transcript string) (last agent.Allowance) {
	agent.LastRecords(transcript, func(record lazyjson.Object) {
		if record.Text("type") == "event_msg" {
			last = allowanceAfter(record.Object("payload"), last)
		}
	})
	return last
}

// allowanceAfter returns the fullest window that an event reports, or the previous one if
// it reports none. Of two that are spent, the one that resets later counts.
func allowanceAfter(event lazyjson.Object, previous agent.Allowance) agent.Allowance {
	var fullest agent.Allowance
	for _, name := range []string{"primary", "secondary"} {
		window := event.Object("rate_limits").Object(name)
		percent, err := strconv.ParseFloat(string(window.Get("used_percent")), 64)
		used := agent.Allowance{Percent: min(percent, 100), Resets: agent.UnixTime(window.Get("resets_at"))}
		if err == nil && (used.Percent > fullest.Percent || used.Percent == fullest.Percent && used.Resets.After(fullest.Resets)) {
			fullest = used
		}
	}
	if fullest == (agent.Allowance{}) {
		return previous
	}
	return fullest
}

// fail ends the turn with an error. A limit's exact reset time is in the count of tokens before it.
func fail(failure lazyjson.Object, b *agent.Builder) {
	ending := errorEnding(failure)
	if ending == agent.UsageLimit {
		resets := agent.ResetIn(failure.Text("message"), b.Session.Updated)
		if b.Allowance.Percent == 100 && b.Allowance.Resets.After(b.Session.Updated) {
			resets = b.Allowance.Resets
		}
		b.NoteLimit(&agent.Limit{Resets: resets, Final: true})
	}
	b.End(ending)
}

func errorEnding(failure lazyjson.Object) agent.Ending {
	if strings.Contains(string(failure.Get("codex_error_info")), "usage_limit") || strings.Contains(failure.Text("message"), "usage limit") {
		return agent.UsageLimit
	}
	return agent.Errored
}
