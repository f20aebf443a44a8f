package records

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/timeline"
)

// subject returns the event that Set is to change. A port is named by its intent.
func (e *editor) subject(name string) (*timeline.Event, error) {
	event, err := e.Event(e.state.History(), name)
	if err == nil || name == "" {
		return event, err
	}
	p, portErr := e.Port(e.state.History(), name)
	if portErr == nil {
		return p.Events[0], nil
	}
	if looksLikePort := name[0] >= '0' && name[0] <= '9' && len(name) > 4 && name[4] == '-'; looksLikePort || strings.EqualFold(name, "latest") {
		return nil, portErr
	}
	return nil, err
}

// setPort renames a port, links it, finishes its work, or takes back that it was finished.
func (e *editor) setPort(ctx context.Context, p *timeline.Port, v Values) (*Outcome, error) {
	if p.Notes {
		return nil, fault.Invalid(fault.Plain, "port %s only holds the records made between ports, so it cannot be renamed, linked or finished", p.ID)
	}
	if !reflect.DeepEqual(v, Values{Text: v.Text, Status: v.Status, Parent: v.Parent}) {
		return nil, fault.Invalid(fault.Plain, "only the text, the status and the parent of a port can be set")
	}
	status, _ := ParseStatus(valueOf(v.Status)) // refused below, with the statuses that a port can have
	if v.Status != nil && !status.Ended() && status != timeline.Open {
		return nil, fault.Invalid(fault.Plain, "%.40q is not a status that a port can be given; choose from done, dropped and open", *v.Status)
	}
	history := e.state.History()
	event, err := e.UpdatePort(ctx, history, p, engine.PortChange{Title: v.Text, Status: status, Parent: v.Parent})
	if tip := history.Tip(p); err == nil && tip != p && status != "" && tip.Automatic { // the thread is as its newest port leaves it
		var last *timeline.Event
		last, err = e.UpdatePort(ctx, history, tip, engine.PortChange{Status: status})
		event = cmp.Or(event, last)
	}
	return &Outcome{Subject: p.Events[0], Event: event}, err
}
