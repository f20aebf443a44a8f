package timeline

import (
	"slices"
	"time"
)

// BackAt returns when an agent that a usage limit stopped can work again. It is nil
// if no reset time is known, or if the agent has been heard from since.
func (h *History) BackAt(agent string) *time.Time {
	for _, e := range slices.Backward(h.events) {
		if e.ResetsAt == nil || e.Author != agent || e.Shared {
			continue
		}
		if slices.ContainsFunc(h.ports, func(p *Port) bool { return !p.Shared && p.Activity.heardAfter(agent, e.CreatedAt) }) {
			return nil
		}
		return e.ResetsAt
	}
	return nil
}

// Heard is when an agent last said or did something in a port.
type Heard struct {
	Agent string
	At    time.Time
}

func (a *Activity) heardAfter(agent string, at time.Time) bool {
	return slices.ContainsFunc(a.Heard, func(h Heard) bool { return h.Agent == agent && h.At.After(at) })
}

func (a *Activity) takeHeard(e *Event) {
	if e.Type != Reply && e.Type != Progress && e.Type != Edit && e.Type != Ran {
		return
	}
	at := slices.IndexFunc(a.Heard, func(h Heard) bool { return h.Agent == e.Author })
	if at < 0 {
		a.Heard = append(a.Heard, Heard{e.Author, e.CreatedAt})
	} else if e.CreatedAt.After(a.Heard[at].At) {
		a.Heard[at].At = e.CreatedAt
	}
}
