package timeline

import "slices"

// UndoneBy returns the Undo that took back the turn which an event is part of, or nil.
// It is nil again once that Undo has itself been undone, which is what a redo does.
func (h *History) UndoneBy(e *Event) *Event { return h.undoneAsOf(e, nil) }

// UndoneBy is [History.UndoneBy] for a view, which may be rewound to before the Undo.
func (s *State) UndoneBy(e *Event) *Event { return s.history.undoneAsOf(e, s.From) }

func (h *History) undoneAsOf(e, last *Event) *Event {
	for _, undo := range slices.Backward(h.undos[e.UID]) {
		// An Undo is undone only by a later one, so that events which name each other cannot make this loop.
		if last != nil && undo.After(last) || e.Type == Undo && !undo.After(e) {
			continue
		}
		if h.undoneAsOf(undo, last) == nil {
			return undo
		}
	}
	return nil
}

// noteUndo passes over a shared event: nobody takes back another person's work.
func (h *History) noteUndo(e *Event) {
	if e.Type != Undo || e.Shared {
		return
	}
	for _, uid := range e.Undoes {
		h.undos[uid] = append(h.undos[uid], e)
	}
}

// takeUndone leaves what the agent said and did in an undone turn out of the conversation, and
// reports whether the event was such. The user's words stay, and the Undo is listed.
func (s *State) takeUndone(e *Event) (leftOut bool) {
	if e.Type == Undo {
		return false
	}
	undo := s.UndoneBy(e)
	if undo != nil && !slices.Contains(s.Undos, undo) {
		s.Undos = append(s.Undos, undo)
	}
	return undo != nil && e.Type != Prompt
}
