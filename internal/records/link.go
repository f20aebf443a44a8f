package records

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// scope returns what must be read of the store: the named events, and the events and checks that the values name.
func (v Values) scope(names ...string) engine.Scope {
	scope := engine.Scope{Events: append(names, valueOf(v.Evidence))}
	if valueOf(v.Check) != "" || valueOf(v.Evidence) != "" {
		scope.Parts = timeline.Checks
	}
	return scope
}

// link gives a record the goal and the earlier tasks that the values name.
func (e *editor) link(f *timeline.Fields, v Values) error {
	find := func(arg fault.Arg, name string, t timeline.Type) (uid string, err error) {
		event, err := e.Event(e.state.History(), name)
		if err != nil {
			return "", fault.New(fault.WrongRecord, "%s takes the id of a %s: %w", arg, t, err).About("", string(t))
		}
		if event.Type != t {
			return "", fault.New(fault.WrongRecord, "%s takes a %s, and %s is of type %s", arg, t, event.ID, event.Type).About("", string(t))
		}
		_, err = recordOf(e.state, event)
		return event.UID, err
	}
	names, err := items("tasks to wait on", v.After)
	if err != nil {
		return err
	}
	if v.After != nil {
		f.After = nil
	}
	for _, name := range names {
		uid, err := find("after", name, timeline.Task)
		if err != nil {
			return err
		}
		if !slices.Contains(f.After, uid) {
			f.After = append(f.After, uid)
		}
	}
	if name := valueOf(v.Goal); name != "" {
		f.Goal, err = find("goal", name, timeline.Goal)
	} else if v.Goal != nil {
		f.Goal = ""
	}
	return err
}

// recordOf returns the record that an event opened, or says why the state lacks it.
func recordOf(state *timeline.State, event *timeline.Event) (*timeline.Record, error) {
	if r := state.Record(event.UID); r != nil {
		return r, nil
	}
	if event.Forgotten {
		return nil, fmt.Errorf("%s %s was forgotten", event.Type, event.ID)
	}
	return nil, fault.New(fault.RewoundPast, "%s %s was made after the event that this port continues from", event.Type, event.ID).About(event.PortID, "")
}

// refuseCycle fails if a new link would lead back to the record.
func refuseCycle(state *timeline.State, r *timeline.Record, wanted timeline.Fields) error {
	links := func(f *timeline.Fields) []string { return f.After }
	word := " after "
	if r.Event.Type == timeline.Goal {
		links, word = func(f *timeline.Fields) []string { return []string{f.Goal} }, " under "
	}
	seen := map[string]bool{}
	var wayBack func(uid string) []string
	wayBack = func(uid string) []string {
		if uid == r.Event.UID {
			return []string{r.Event.ID}
		}
		next := state.Record(uid)
		if next == nil || seen[uid] {
			return nil
		}
		seen[uid] = true
		for _, link := range links(&next.Fields) {
			if way := wayBack(link); way != nil {
				return append(way, next.Event.ID)
			}
		}
		return nil
	}
	for _, link := range links(&wanted) {
		if slices.Contains(links(&r.Fields), link) {
			continue
		}
		if way := wayBack(link); way != nil {
			way = append(way, r.Event.ID)
			slices.Reverse(way)
			return fmt.Errorf("nothing was changed, because that would make a cycle: %s; take one of those links away first", prose.Clip(strings.Join(way, word), 500))
		}
	}
	return nil
}

// warnOfUnfinished warns if a task begins or a goal ends while tasks that should come first are open.
func (e *editor) warnOfUnfinished(r *timeline.Record, wanted timeline.Fields) {
	var before, under []string
	for _, task := range e.state.Open(timeline.Task) {
		if slices.Contains(wanted.After, task.Event.UID) {
			before = append(before, task.Event.ID)
		} else if task.Goal == r.Event.UID {
			under = append(under, task.Event.ID)
		}
	}
	if before != nil && (wanted.Status == timeline.InProgress || wanted.Status == timeline.Done) {
		e.Warn("task %s comes after %s, which is not finished", r.Event.ID, prose.List(before, 5))
	}
	if under != nil && wanted.Status.Ended() {
		e.Warn("goal %s still has %s: %s", r.Event.ID, prose.Count(len(under), "open task"), prose.List(under, 5))
	}
}
