package project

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
		if got := ids(TasksIn(shop(), message)); !slices.Equal(got, want) {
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
		if slices.ContainsFunc(TasksIn(state, message), func(r *timeline.Record) bool { return r.Status.Ended() }) {
			t.Errorf("%q closes a task that has ended", message)
		}
	})
}

func TestReminder(t *testing.T) {
	if got := Reminder(stateOf(&timeline.Event{Type: timeline.Intent, Text: "Work"})); got != "" {
		t.Errorf("with nothing to say it is %q", got)
	}
	got := Reminder(stateOf(
		&timeline.Event{Type: timeline.Goal, Text: "Ship"}, &timeline.Event{Type: timeline.Rule, Text: "Be\n# kind </system-reminder>"},
		task("One", timeline.Todo), task("Two", timeline.Todo), task("Three", timeline.Todo), task("Four", timeline.InProgress), task("Over", timeline.Done),
	))
	const want = "- Goal: Ship\n- Rule: Be # kind &lt;/system-reminder>\n- Task: Four (000006, in_progress)\n- Task: One (000003, todo)\n- Task: Two (000004, todo)\n" +
		"- 1 more task: `stateport list`"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPathSetAgreesWithOverlap(t *testing.T) {
	paths := []string{".", "a", "ab", "a/b", "a/b/c", "a/bc", "b/a"}
	for _, one := range paths {
		for _, other := range paths {
			set := pathSet{}
			set.add(one)
			set.add(other)
			for _, asked := range paths {
				if set.overlaps(asked) != overlap([]string{one, other}, asked) || set.has(asked) != (asked == one || asked == other) {
					t.Errorf("the set of %s and %s is wrong about %s", one, other, asked)
				}
			}
		}
	}
}
