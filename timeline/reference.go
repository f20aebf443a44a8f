package timeline

import (
	"fmt"
	"strings"

	"github.com/stateport/stateport/internal/fault"
)

// FindPort returns the port with that id or unique prefix, in any letter case.
// Failing that, the name may be the random part that ends an id.
func (h *History) FindPort(name string) (*Port, error) {
	lower := strings.ToLower(name)
	if p := h.byID[lower]; p != nil {
		return p, nil
	}
	candidates := h.portIDs(func(id string) bool { return name != "" && strings.HasPrefix(id, lower) })
	if candidates == nil {
		candidates = h.portIDs(func(id string) bool { return name != "" && id[strings.LastIndexByte(id, '-')+1:] == lower })
	}
	switch len(candidates) {
	case 0:
		return nil, fault.New(fault.UnknownPort, "no port is named %q", name)
	case 1:
		return h.byID[candidates[0]], nil
	}
	return nil, ambiguous(name, candidates)
}

func (h *History) portIDs(matches func(id string) bool) (ids []string) {
	for _, p := range h.ports {
		if matches(p.ID) {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

// FindEvent returns the event that name stands for, in any letter case: an event
// id of the port, which may be nil, or a short id or UID from anywhere.
func (h *History) FindEvent(name string, p *Port) (*Event, error) {
	if n := EventNumber(name); n > 0 {
		if p == nil {
			return nil, fmt.Errorf("%s names an event of a port, and there is no port; give its short id", name)
		}
		if events := p.through(name); len(events) > 0 && EventNumber(events[len(events)-1].EventID) == n {
			return events[len(events)-1], nil
		}
		return nil, fault.New(fault.UnknownEvent, "port %s has no %s", p.ID, EventID(n)).About(p.ID, "")
	}
	upper := strings.ToUpper(name)
	var found *Event
	var candidates []string
	for _, e := range h.events {
		if len(name) >= shortIDLength && strings.HasSuffix(e.UID, upper) && h.byUID[e.UID] == e {
			found, candidates = e, append(candidates, fmt.Sprintf("%s (%s of %s)", strings.ToLower(e.UID), e.EventID, e.PortID))
		}
	}
	switch len(candidates) {
	case 0:
		return nil, fault.New(fault.UnknownEvent, "no event is named %q; give an id such as evt-0002 or 7k3qx2", name).About("latest", "")
	case 1:
		return found, nil
	}
	return nil, ambiguous(name, candidates)
}

func ambiguous(name string, candidates []string) error {
	const most = 20
	if len(candidates) > most {
		candidates = append(candidates[:most], fmt.Sprintf("and %d more", len(candidates)-most))
	}
	return fmt.Errorf("%q is ambiguous; it could be\n  %s", name, strings.Join(candidates, "\n  "))
}
