package commits

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stateport/stateport/timeline"
)

// stateOf folds the events as one port, giving the nth the short id 00000n.
func stateOf(events ...*timeline.Event) *timeline.State {
	p := &timeline.Port{ID: "port", Events: events}
	for i, e := range events {
		e.EventID, e.UID = timeline.EventID(i+1), fmt.Sprintf("%026d", i+1)
	}
	return timeline.NewHistory([]*timeline.Port{p}).Fold(timeline.View{Port: p})
}

func task(text string, status timeline.Status) *timeline.Event {
	return &timeline.Event{Type: timeline.Task, Text: text, Fields: &timeline.Fields{Status: status}}
}

func shop() *timeline.State {
	return stateOf(
		task("Card checkout", timeline.Todo), task("Add jitter to the back-off", timeline.InProgress), task("Ship the gift card page", timeline.Todo),
		task("Refunds", timeline.Done), task("Do not log addresses", timeline.Todo),
	)
}

var messages = map[string][]string{
	"Tidy up (000002)":                       {"000002"},
	"Tidy\n\nSee 000001, 000003.":            {"000001", "000003"},
	"Closes card-checkout":                   {"000001"},
	"finishes checkout":                      {"000001"},
	"feat: jitter in the back-off is DONE":   {"000002"},
	"Implement back-off jitter":              {"000002"},
	"Not much here. Completed card checkout": {"000001"},
	"Done: do not log addresses":             {"000005"},

	"Card checkout not done yet":         nil,
	"Card checkout isn't finished":       nil,
	"WIP: finish card checkout":          nil,
	`Revert "Finish card checkout"`:      nil,
	"Work on card checkout":              nil,
	"Fix a typo in card checkout's docs": nil,
	"Fix checkout":                       nil,
	"fix ship-to address":                nil,
	"bump lib to v2.1":                   nil,
	"Finish the card":                    nil, // it could be either of two
	"Done":                               nil,
	"Closes refunds (000004)":            nil,
	"Pick 0000012":                       nil,
}

func TestTasksIn(t *testing.T) {
	for message, want := range messages {
		if got := ids(NewTaskMatcher(shop()).TasksIn(message)); !slices.Equal(got, want) {
			t.Errorf("TasksIn(%q) = %q, want %q", message, got, want)
		}
	}
}

func FuzzTasksIn(f *testing.F) {
	for message := range messages {
		f.Add(message)
	}
	state := shop()
	f.Fuzz(func(t *testing.T, message string) {
		if slices.ContainsFunc(NewTaskMatcher(state).TasksIn(message), func(r *timeline.Record) bool { return r.Status.Ended() }) {
			t.Errorf("%q closes a task that has ended", message)
		}
	})
}

func ids(records []*timeline.Record) (short []string) {
	for _, r := range records {
		short = append(short, r.Event.ID)
	}
	return short
}
