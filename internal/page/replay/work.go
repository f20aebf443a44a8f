package replay

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/timeline"
)

// work is a turn, or the part of one up to where somebody else was seen to change the
// code. Its diff holds only what snapshots within it show. Its numbers index the port's events.
type work struct {
	first, last int
	step        snapshot.Step
	// edited are the files that it is known to have edited, and unseen those of them that changed after its last snapshot.
	edited, unseen []string
	// others are the files that only another conversation in the worktree edited meanwhile.
	others []string
}

// isOutside reports whether what changed up to an event's snapshot was not the agent's doing, or is not known to be.
func isOutside(e *timeline.Event) bool {
	return e.Author == "" || slices.Contains([]timeline.Type{timeline.Intent, timeline.Prompt, timeline.Notice, timeline.Undo}, e.Type)
}

func (in Input) findWork(turns []turn, code []codeState) (all []*work) {
	events := in.Port.Events
	for _, t := range turns {
		w := &work{first: t.prompt, last: t.last}
		for i := t.prompt + 1; i <= t.last; i++ {
			if isOutside(events[i]) && code[i].step != (snapshot.Step{}) {
				w.last = i - 1
				all, w = append(all, w), &work{first: i, last: t.last}
			}
		}
		all = append(all, w)
	}
	neighbours := in.neighboursEdits()
	for _, w := range all {
		w.findChanges(events, code, neighbours)
	}
	return all
}

// neighboursEdits returns the edits that other ports made in this worktree while this one was at work.
func (in Input) neighboursEdits() (edits []*timeline.Event) {
	for _, p := range in.History.Ports() {
		if p == in.Port || p.Shared || p.Worktree != in.Port.Worktree || in.Port.Events[0].After(p.Last()) || p.Events[0].After(in.Port.Last()) {
			continue
		}
		for _, e := range p.Events {
			if e.Type == timeline.Edit {
				edits = append(edits, e)
			}
		}
	}
	return edits
}

func (w *work) findChanges(events []*timeline.Event, code []codeState, neighbours []*timeline.Event) {
	after, edited := "", map[string]bool{}
	for i := w.first + 1; i <= w.last; i++ {
		after = cmp.Or(code[i].step.To, after)
		if events[i].Type == timeline.Edit {
			for _, file := range events[i].Files {
				edited[file] = true
			}
		}
	}
	w.step, w.edited = stepBetween(code[w.first].tree, after), slices.Sorted(maps.Keys(edited))
	w.unseen = slices.DeleteFunc(slices.Clone(code[w.last].edited), func(file string) bool { return !edited[file] })
	for _, e := range neighbours {
		if e.After(events[w.first]) && events[w.last].After(e) {
			w.others = append(w.others, slices.DeleteFunc(slices.Clone(e.Files), func(file string) bool { return edited[file] })...)
		}
	}
}

// change is a step of the code at one place in the port. The same step in another turn is another change.
type change struct {
	snapshot.Step
	// in is the work that made it, or else nil, and then at is the index of the event that shows it.
	in *work
	at int
}

// changesAtEachEvent has the zero Step where an event shows none.
func changesAtEachEvent(code []codeState, all []*work) []change {
	changes := make([]change, len(code))
	for i, at := range code {
		changes[i] = change{Step: at.step, at: i}
	}
	for _, w := range all {
		for i := w.first + 1; i <= w.last; i++ {
			changes[i] = change{Step: code[i].step, in: w}
		}
	}
	return changes
}
