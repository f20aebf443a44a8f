package timeline

import (
	"cmp"
	"slices"
)

// History is every port of a project, with all their events in one order.
type History struct {
	ports  []*Port // newest first
	events []*Event
	byID   map[string]*Port
	byUID  map[string]*Event
	// withdrawals maps the UID of each event that was taken back to the event that says so.
	withdrawals map[string]*Event
	// undos maps the UID of an event to the Undo events that name it, oldest first.
	undos map[string][]*Event
	// children holds each port's children, newest first, by its id.
	children map[string][]*Port
}

// NewHistory orders the events of the ports, which it takes over. Of two ports
// with one id the first is kept.
//
// Events are ordered by UID, which begins with the time, except that none comes
// before the event it follows in its port, or before the one its port continues
// from. So clocks may disagree, and the order is still the same on every clone.
func NewHistory(ports []*Port) *History {
	h := &History{
		byID: make(map[string]*Port, len(ports)), withdrawals: map[string]*Event{}, undos: map[string][]*Event{}, children: map[string][]*Port{},
	}
	total := 0
	for _, p := range ports {
		if h.byID[p.ID] == nil && len(p.Events) > 0 {
			h.byID[p.ID] = p
			h.ports = append(h.ports, p)
			total += len(p.Events)
		}
	}
	slices.SortFunc(h.ports, func(a, b *Port) int { return cmp.Compare(a.ID, b.ID) })
	h.resetLinks()
	h.byUID = make(map[string]*Event, total)
	h.events = make([]*Event, total)
	for rank, placed := range h.order(total) {
		e := placed.event
		e.rank, h.events[rank] = rank, e
		// A shared file cannot take over the UID of one of the user's own events.
		if other := h.byUID[e.UID]; other == nil || other.Shared && !e.Shared {
			h.byUID[e.UID] = e
		}
		h.noteWithdrawal(e)
		h.noteUndo(e)
	}
	slices.SortFunc(h.ports, func(a, b *Port) int { return b.Events[0].rank - a.Events[0].rank })
	for _, p := range h.ports {
		if p.Lacks == 0 {
			p.Activity = activityOf(p)
		}
	}
	h.applyPortUpdates()
	h.applyLinks()
	return h
}

// placement is an event's sort key: the highest UID among it and what led to
// it, how many ports came before its own, and its number there.
type placement struct {
	event         *Event
	floor         string
	depth, number int
}

func (h *History) order(total int) []placement {
	all := make([]placement, 0, total)
	placed := make(map[*Port][]placement, len(h.ports))
	var place func(p *Port) []placement
	place = func(p *Port) []placement {
		if done, seen := placed[p]; seen {
			return done
		}
		placed[p] = nil // ends the walk if parents form a ring
		var previous placement
		if parent := h.parent(p); parent != nil {
			if before, n := place(parent), len(parent.through(p.Parent.EventID)); n > 0 && before != nil {
				previous = before[n-1]
			}
		}
		start, depth := len(all), previous.depth+1
		for i, e := range p.Events {
			if p.Lacks == 0 { // or else Split has filled them in
				e.ID, e.PortID, e.Shared = ShortID(e.UID), p.ID, p.Shared
			}
			previous = placement{event: e, floor: max(previous.floor, e.Floor, e.UID), depth: depth, number: i}
			all = append(all, previous)
		}
		placed[p] = all[start:]
		return placed[p]
	}
	for _, p := range h.ports {
		place(p)
	}
	slices.SortFunc(all, func(a, b placement) int {
		if order := cmp.Compare(a.floor, b.floor); order != 0 {
			return order
		}
		return cmp.Or(a.depth-b.depth, cmp.Compare(a.event.PortID, b.event.PortID), a.number-b.number)
	})
	return all
}

// Ports returns the ports, newest first. The caller must not change the slice.
func (h *History) Ports() []*Port { return h.ports }

// Events returns every event that was read, oldest first. The caller must not change the slice.
func (h *History) Events() []*Event { return h.events }

// Port returns the port with exactly that id, or nil.
func (h *History) Port(id string) *Port { return h.byID[id] }

// Event returns the event with exactly that UID, or nil.
func (h *History) Event(uid string) *Event { return h.byUID[uid] }

// Active returns the port that someone started in the worktree and has not
// ended, or else its active port with the newest event, or nil.
func (h *History) Active(worktree string) *Port {
	var found *Port
	for _, p := range h.ports {
		switch {
		case p.Notes || p.Status != Active || p.Worktree != worktree:
		case !p.Automatic:
			return p
		case found == nil || p.Last().After(found.Last()):
			found = p
		}
	}
	return found
}

// Latest returns the worktree's active port, else
// the branch's newest, else the project's newest. It returns nil if there is none.
func (h *History) Latest(worktree, branch string) *Port {
	return cmp.Or(
		h.Active(worktree),
		h.newest(func(p *Port) bool { return p.Branch == branch }),
		h.newest(func(*Port) bool { return true }),
	)
}

func (h *History) newest(wanted func(*Port) bool) *Port {
	for _, p := range h.ports {
		if !p.Notes && wanted(p) {
			return p
		}
	}
	return nil
}
