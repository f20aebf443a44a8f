package timeline

import "slices"

// View is a place to look at a History from.
type View struct {
	// Port is the work being continued. With none, the view is of the project alone.
	Port *Port
	// From rewinds to this event, inclusive: nothing later is seen, from any port.
	From *Event
	// Since keeps only what came after this event.
	Since *Event
	// KeepFailures collects the failures that the view leaves out.
	KeepFailures bool
	// Apart, if set, reports whether a port's work is on a branch that is not merged into
	// the code in view. Such a port cannot retire the marks and rules of one that is.
	Apart func(*Port) bool
	// Merged, if set, reports whether a port's work has been merged and has not
	// gone on since. Such a port counts as finished.
	Merged func(*Port) bool
	// AllChecks also counts those from long before the port's thread began. See State.ChecksAfter.
	AllChecks bool
}

// visibility is what a View can see.
type visibility struct {
	// lineage maps the port and each ancestor to the last event inherited from it.
	lineage map[string]*Event
	// rewound holds the ancestors whose later events someone chose to leave behind.
	// Those of the others are seen as any neighbour's are.
	rewound map[string]bool
	// forks has the number of the event at which each of those was left, which a shared copy may lack.
	forks map[string]int
	// abandoned holds the ports that descend from events that were left behind.
	abandoned map[string]bool
	from      *Event
}

func (h *History) visibility(lineage []*Port, from *Event) visibility {
	s := visibility{lineage: map[string]*Event{}, rewound: map[string]bool{}, forks: map[string]int{}, abandoned: map[string]bool{}, from: from}
	for i, p := range lineage {
		s.lineage[p.ID] = p.Last()
		if i+1 == len(lineage) {
			break
		}
		child := lineage[i+1]
		inherited := p.through(child.Parent.EventID)
		s.lineage[p.ID] = p.Events[max(0, len(inherited)-1)]
		if child.rewinds() {
			s.rewound[p.ID], s.forks[p.ID] = true, EventNumber(child.Parent.EventID)
		}
	}
	if len(s.rewound) == 0 {
		return s
	}
	for _, p := range slices.Backward(h.ports) {
		if p.Parent == nil || s.lineage[p.ID] != nil {
			continue
		}
		if s.rewound[p.Parent.PortID] {
			s.abandoned[p.ID] = EventNumber(p.Parent.EventID) > s.forks[p.Parent.PortID]
		} else {
			s.abandoned[p.ID] = s.abandoned[p.Parent.PortID]
		}
	}
	return s
}

// keepsFailures reports whether the view, or the port when it was opened, asked for the failures that it leaves out.
func (v View) keepsFailures() bool {
	return v.KeepFailures || v.Port != nil && v.Port.Parent != nil && v.Port.Parent.KeepFailures
}

func (s visibility) sees(e *Event) bool {
	if s.from != nil && e.After(s.from) {
		return false
	}
	if s.rewound[e.PortID] {
		return s.inherits(e)
	}
	return !s.abandoned[e.PortID]
}

func (s visibility) inherits(e *Event) bool {
	last := s.lineage[e.PortID]
	return last != nil && !e.After(last)
}

// Abandoned reports whether someone has rewound to before an event and gone on
// from there without it. An event that the port inherits is not abandoned.
func (s *State) Abandoned(e *Event) bool {
	if s.Inherits(e) {
		return false
	}
	h := s.history
	p, eventID := s.PortOf(e), e.EventID
	for range len(h.ports) { // parents may form a ring
		for _, child := range h.children[p.ID] {
			rewinds := child.rewinds() && EventNumber(child.Parent.EventID) < EventNumber(eventID)
			if opening := child.Events[0]; rewinds && opening.After(e) && s.visibility.sees(opening) {
				return true
			}
		}
		if h.parent(p) == nil || h.opensSubject(p) {
			break
		}
		p, eventID = h.parent(p), p.Parent.EventID
	}
	return false
}

// laterFailures returns the failures among the unseen events that still stood at
// the end of them: marks that were not retired, and checks that never passed again.
func laterFailures(unseen []*Event) []*Event {
	var failures []*Event
	over := map[string]bool{}
	rerun := map[checkKey]bool{}
	for _, e := range slices.Backward(unseen) {
		if e.Type == Failed && !e.Forgotten && !over[e.UID] && !rerun[keyOf(e)] {
			failures = append(failures, e)
		}
		over[e.Supersedes] = true
		if e.Update != nil {
			over[e.Update.Target] = true
		}
		if e.IsCheck() {
			rerun[keyOf(e)] = true
		}
	}
	slices.Reverse(failures)
	return failures
}
