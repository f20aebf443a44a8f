package project

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// Timeline is a port and some of its events, as every front end gives them in JSON.
type Timeline struct {
	*timeline.Port
	Events []*timeline.Event `json:"events"`
}

// ReadTimeline lists a port's events, after those it inherits if inherited is set.
// With a type it lists only events of that type.
func ReadTimeline(e *engine.Engine, portName string, inherited bool, only timeline.Type) (*Timeline, error) {
	history, err := e.Read(engine.Scope{Ports: []string{portName}})
	if err != nil {
		return nil, err
	}
	p, err := e.Port(history, portName)
	if err != nil {
		return nil, err
	}
	ports := []*timeline.Port{p}
	if inherited {
		ports = history.Lineage(p)
	}
	listed := &Timeline{Port: p, Events: []*timeline.Event{}}
	for i, from := range ports {
		for _, event := range from.Events {
			if i+1 < len(ports) && timeline.EventNumber(event.EventID) > timeline.EventNumber(ports[i+1].Parent.EventID) {
				break
			}
			if only == "" || event.Type == only {
				listed.Events = append(listed.Events, event)
			}
		}
	}
	return listed, nil
}
