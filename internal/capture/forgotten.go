package capture

import (
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// forgotten says what the user has had forgotten of one host's conversations. A
// cursor holds texts of the last turn, so one that is made from old lines would
// bring them back. A forgotten event has only its type and time left to go by.
type forgotten struct {
	events []*timeline.Event
	// plansSince returns the text of the plans that remain from a time on, and redact is what their items went through.
	plansSince func(time.Time) string
	redact     func(string) string
}

func (r *recorder) forgotten(host agent.Host) forgotten {
	history, err := r.history()
	if err != nil {
		return forgotten{} // without a store nothing has been forgotten
	}
	return forgotten{
		events:     slices.DeleteFunc(slices.Clone(history.Events()), func(event *timeline.Event) bool { return !event.Forgotten || event.Author != host.Name() }),
		plansSince: func(since time.Time) string { return r.plansSince(host, since) },
		redact:     r.Redact,
	}
}

func (r *recorder) plansSince(host agent.Host, since time.Time) string {
	isRecent := func(p *timeline.Port) bool { return p.Last().CreatedAt.UnixMilli() >= since.UnixMilli() }
	history, err := r.Read(engine.Scope{Each: func(p *timeline.Port) timeline.Parts { return timeline.WholeIf(isRecent(p)) }})
	if err != nil {
		return "" // so every item is taken for forgotten
	}
	var plans strings.Builder
	for _, event := range history.Events() {
		if event.Author == host.Name() && event.Type == timeline.Plan && isRecent(history.Port(event.PortID)) {
			plans.WriteString(event.Text + "\n")
		}
	}
	return plans.String()
}

// from returns the cursor without forgotten last words, unfinished commands and plan items.
func (all forgotten) from(cursor agent.Cursor) agent.Cursor {
	cursor.Turn = all.fromTurn(cursor.Turn)
	cursor.Calls = slices.DeleteFunc(cursor.Calls, func(call agent.Call) bool {
		return call.Fact.Kind == agent.Ran && all.since(call.Fact.At, timeline.Ran) ||
			call.Fact.Kind == agent.Prompt && all.since(call.Fact.At, timeline.Prompt)
	})
	if all.since(cursor.Session.Started, timeline.Plan) {
		plans := all.plansSince(cursor.Session.Started)
		for i, step := range cursor.Steps {
			if !strings.Contains(plans, "] "+all.redact(oneLine(step.Text))+"\n") {
				cursor.Steps[i].Text = "" // it keeps its place, by which a host may name it
			}
		}
	}
	return cursor
}

func (all forgotten) fromTurn(turn agent.Turn) agent.Turn {
	if all.since(turn.At, timeline.Reply) || turn.SaidKey == "" && all.since(time.Time{}, timeline.Progress) {
		turn.Said, turn.SaidKey = "", ""
	}
	return turn
}

// since reports whether an event of that type, from that time or later, was forgotten.
func (all forgotten) since(at time.Time, t timeline.Type) bool {
	return slices.ContainsFunc(all.events, func(event *timeline.Event) bool {
		return event.Type == t && event.CreatedAt.UnixMilli() >= at.UnixMilli()
	})
}
