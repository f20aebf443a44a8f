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
	// Apart, if set, reports whether a port's work has yet to reach the code in
	// view. Such a port cannot retire the marks and rules of one that has.
	Apart func(*Port) bool
	// Merged, if set, reports whether a port's work has been merged and has not
	// gone on since. Such a port counts as finished.
	Merged func(*Port) bool
}

// sight is what a View can see.
type sight struct {
	// lineage maps the port and each ancestor to the last event inherited from it.
	lineage map[string]*Event
	// abandoned holds the ports that descend from events past those.
	abandoned map[string]bool
	from      *Event
}

func (h *History) sight(v View) sight {
	s := sight{lineage: map[string]*Event{}, abandoned: map[string]bool{}, from: v.From}
	if v.Port == nil {
		return s
	}
	s.lineage[v.Port.ID] = v.Port.Last()
	for child := v.Port; ; {
		parent := h.parent(child)
		if parent == nil || s.lineage[parent.ID] != nil {
			break
		}
		inherited := parent.through(child.Parent.EventID)
		if len(inherited) == 0 {
			break
		}
		s.lineage[parent.ID], child = inherited[len(inherited)-1], parent
	}
	for _, p := range slices.Backward(h.ports) {
		if p.Parent == nil || s.lineage[p.ID] != nil {
			continue
		}
		if last := s.lineage[p.Parent.PortID]; last != nil {
			s.abandoned[p.ID] = len(h.byID[last.PortID].through(p.Parent.EventID)) > len(h.byID[last.PortID].through(last.EventID))
		} else {
			s.abandoned[p.ID] = s.abandoned[p.Parent.PortID]
		}
	}
	return s
}

func (s sight) sees(e *Event) bool {
	if s.from != nil && e.After(s.from) {
		return false
	}
	if last := s.lineage[e.PortID]; last != nil {
		return !e.After(last)
	}
	return !s.abandoned[e.PortID]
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
