package index

import (
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/stateport/stateport/timeline"
)

// placed is an event that was read without those around it. See [floorsOf].
type placed struct {
	*timeline.Event
	floor int64
}

func (p placed) number() int { return timeline.EventNumber(p.EventID) }

// history returns every port: whole, or with the events that were picked from it and stubs for the rest.
func (x *Index) history(whole map[*entry][]*timeline.Event, picked map[*entry][]placed) *timeline.History {
	// A History must find the event that a child continues from.
	forks := make(map[string][]int, len(x.entries))
	for _, e := range x.entries {
		if parent := e.header.Parent; parent != nil {
			forks[parent.PortID] = append(forks[parent.PortID], timeline.EventNumber(parent.EventID))
		}
	}
	ports := make([]*timeline.Port, 0, len(x.entries))
	for _, e := range x.ordered {
		p := *e.header
		if p.Events = whole[e]; p.Events == nil {
			p.Events, p.Partial = assemble(append(picked[e], e.stubs()...), forks[p.ID]), true
		}
		ports = append(ports, &p)
	}
	return timeline.NewHistory(ports)
}

// portUpdates returns the updates whose target is the first event of a port.
func (x *Index) portUpdates() map[*entry][]placed {
	intents := make(map[string]bool, len(x.entries))
	for _, e := range x.entries {
		intents[e.firstUID()] = true
	}
	updates := map[*entry][]placed{}
	for _, e := range x.entries {
		if found := e.copied(func(target string) bool { return intents[target] }); found != nil {
			updates[e] = found
		}
	}
	return updates
}

// assemble puts a port's events in order, preferring an event to its stub.
// It adds a stub at each fork that has no event, and wherever the events
// left out would have raised the floor of the next.
func assemble(given []placed, forks []int) []*timeline.Event {
	place := func(e placed) int {
		if e.Type == Omitted {
			return 2*e.number() + 1
		}
		return 2 * e.number()
	}
	slices.SortStableFunc(given, func(a, b placed) int { return place(a) - place(b) })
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
