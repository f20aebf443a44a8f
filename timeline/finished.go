package timeline

// findFinished looks for the newest port of the lineage whose work is over,
// because someone said so or because it was merged. A view that rewinds to
// before that point sees the work as it was, unfinished.
func (s *State) findFinished() {
	seen := map[*Port]bool{} // parents may form a ring
	for p := s.Port; p != nil && s.sight.lineage[p.ID] != nil && !seen[p]; p = s.history.parent(p) {
		seen[p] = true
		if s.isFinished(p) {
			s.Finished, s.finishedAt = p == s.Port, s.sight.lineage[p.ID]
			return
		}
	}
}

func (s *State) isFinished(p *Port) bool {
	if s.sight.lineage[p.ID] != p.Last() {
		return false
	}
	if p.Done {
		return s.From == nil || !p.DoneBy().After(s.From)
	}
	return s.From == nil && s.Merged != nil && s.Merged(p)
}

// leftByFinishedWork reports whether an event of the lineage is the conversation
// or the next step of work that is over. Its notes are still handed on.
func (s *State) leftByFinishedWork(e *Event) bool {
	return s.finishedAt != nil && !e.After(s.finishedAt) && e.Type != Mark && e.Type != Change
}
