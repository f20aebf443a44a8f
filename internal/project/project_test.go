package project

import (
	"fmt"
	"slices"
	"testing"
	"time"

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

func TestStandUpHasARequestThatTheUserReturnedTo(t *testing.T) {
	state := stateOf(
		&timeline.Event{Type: timeline.Intent, Text: "Work"},
		&timeline.Event{Type: timeline.Prompt, Text: "Paginate the orders", Source: "a"},
		&timeline.Event{Type: timeline.Withdrawal, Withdraws: []string{"a"}},
		&timeline.Event{Type: timeline.Prompt, Text: "Rename the basket", Source: "b"},
		&timeline.Event{Type: timeline.Withdrawal, Withdraws: []string{"b"}},
		&timeline.Event{Type: timeline.Withdrawal, Withdraws: []string{"a"}, Via: timeline.ViaReturn},
	)
	history := state.History()
	asked := newThreadWork(history, history.Thread(state.Port), history.Ports(), time.Time{}).Asked
	if !slices.Equal(asked, []string{"Paginate the orders"}) {
		t.Errorf("got %q", asked)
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
