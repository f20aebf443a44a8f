package index

import (
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/timeline"
)

// looseEvent is an event that was read without those around it. See [floorsOf].
type looseEvent struct {
	*timeline.Event
	floor int64
}

func (p looseEvent) number() int { return timeline.EventNumber(p.EventID) }

// history returns the ports that are kept: whole, or with the events that were picked from them and stubs for the rest.
func (x *Index) history(kept keepSet, whole map[*entry][]*timeline.Event, picked map[*entry][]looseEvent) *timeline.History {
	var entries []*entry
	forks := map[*entry][]int{} // a History must find the event that a child continues from
	for _, e := range x.ordered {
		if kept[e.place] {
			entries = append(entries, e)
		}
	}
	for _, e := range x.midwayForks {
		if kept[e.place] {
			forks[e.parent] = append(forks[e.parent], e.fork)
		}
	}
	ports := make([]*timeline.Port, len(entries))
	parallel.Each(len(entries), func(i int) {
		e, p := entries[i], entries[i].header()
		p.Events = whole[e]
		if p.Events == nil {
			p.Events, p.Partial = assemble(append(picked[e], e.stubs()...), forks[e]), true
		}
		ports[i] = p
	})
	nearestKept := x.keptAncestors(kept)
	for i, e := range entries {
		if ancestor := nearestKept(e.parent); ancestor == nil && e.parent != nil {
			ports[i].Parent = nil
		} else if ancestor != e.parent {
			ports[i].Parent = &timeline.Parent{PortID: ancestor.file.ID, EventID: timeline.EventID(ancestor.last), SameWork: true}
		}
	}
	return timeline.NewHistory(ports)
}

// assemble puts a port's events in order, preferring an event to its stub.
// It adds a stub at each fork that has no event, and wherever the events
// left out would have raised the floor of the next.
func assemble(given []looseEvent, forks []int) []*timeline.Event {
	place := func(e looseEvent) int {
		if e.Type == Omitted {
			return 2*e.number() + 1
		}
		return 2 * e.number()
	}
	slices.SortStableFunc(given, func(a, b looseEvent) int { return place(a) - place(b) })
	slices.Sort(forks)
	events := make([]*timeline.Event, 0, len(given))
	previous, floor := 0, int64(0)
	addStub := func(number int) {
		uid := ulid.MustNew(uint64(floor), nil).String()
		stub := &timeline.Event{EventID: timeline.EventID(number), UID: uid, Type: Omitted, Claim: timeline.Inferred, CreatedAt: events[len(events)-1].CreatedAt}
		events, previous = append(events, stub), number
	}
	for _, e := range given {
		number := e.number()
		if number == previous {
			continue
		}
		for ; len(forks) > 0 && forks[0] < number; forks = forks[1:] {
			if previous > 0 && forks[0] > previous {
				addStub(forks[0])
			}
		}
		raised := e.floor > floor && e.floor > timeOf(e.UID)
		floor = max(floor, e.floor)
		if raised && previous < number-1 {
			addStub(number - 1)
		} else if raised && events[len(events)-1].Type == Omitted {
			events = events[:len(events)-1] // the stub of a fork is in that place, with too low a floor
			addStub(previous)
		}
		events, previous = append(events, e.Event), number
	}
	return events
}
