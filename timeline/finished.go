package timeline

import "slices"

// findFinished looks for the newest port of the lineage whose work is over,
// because someone said so or because it was merged.
func (s *State) findFinished() {
	if s.Port == nil {
		return
	}
	if s.Finished = s.finishedBy(s.Port, s.From); s.Finished {
		s.finishedAt = s.Port.Last()
		return
	}
	s.findFinishedAncestor()
}

func (s *State) findFinishedAncestor() {
	var moment *Event
	if s.From != nil {
		moment = s.Port.Events[0] // so that every rewind of one port inherits the same
	}
	for _, p := range slices.Backward(s.Lineage[:len(s.Lineage)-1]) {
		// A child that rewinds to before a port's end takes up work that was unfinished then.
		if s.visibility.lineage[p.ID] == p.Last() && s.finishedBy(p, moment) {
			s.finishedAt = p.Last()
			return
		}
	}
}

// finishedBy reports whether a port's work was over at an event, or with nil whether it is now.
func (s *State) finishedBy(p *Port, moment *Event) bool {
	if moment == nil {
		return p.Done || s.Merged != nil && s.Merged(p)
	}
	return p.Done && !p.DoneBy().After(moment) && !p.Last().After(moment)
}

// leftByFinishedWork reports whether an event of the lineage is the conversation
// or the next step of work that is over. Its notes are still handed on.
func (s *State) leftByFinishedWork(e *Event) bool {
	return s.finishedAt != nil && !e.After(s.finishedAt) && e.Type != Mark && e.Type != Change
}
