package timeline

import (
	"iter"
	"slices"
)

// RunsBefore yields the recent earlier runs of the same check, newest first. It passes over those on another branch's code.
func (s *State) RunsBefore(run *Event) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for _, e := range slices.Backward(s.history.events[:run.rank]) {
			if s.isTooOld(e) {
				return
			}
			if e.Command == nil || !e.IsCheck() || e.Forgotten || keyOf(e) != keyOf(run) || !s.visibility.sees(e) {
				continue
			}
			if (s.Inherits(e) || s.PortOf(e).Branch == s.PortOf(run).Branch) && !yield(e) {
				return
			}
		}
	}
}
