package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// PortChange is what UpdatePort is to change. Each part may be empty.
type PortChange struct {
	Title  *string
	Status timeline.Status
	// Parent names the port that it continues. An empty name parts it from its thread.
	Parent *string
}

// UpdatePort renames a port, links it, or finishes or reopens its work. It returns
// the last event that it recorded, or nil if the port was like that already.
//
// Finishing an active port ends it. An update of a paused port is recorded in
// the notes port, so that it does not count as activity in any other work.
func (e *Engine) UpdatePort(ctx context.Context, history *timeline.History, p *timeline.Port, change PortChange) (*timeline.Event, error) {
	updates, err := e.portUpdates(p, change.Title, change.Status)
	if err == nil && change.Parent != nil {
		var link []*timeline.Event
		link, err = e.linkUpdates(history, p, *change.Parent)
		updates = append(link, updates...)
	}
	if err != nil || updates == nil {
		return nil, err
	}
	for _, update := range updates {
		update.UID = UIDFloorAfter(history, history.Events()[len(history.Events())-1])
	}
	last := updates[len(updates)-1]
	switch {
	case p.Status != timeline.Active:
		err = e.Write(ctx, updates, func(w *port.Writer) error { return e.appendToNotes(w, updates...) })
	case change.Status.Ended() && change.Status != WorkStatus(p):
		e.Conversations.CatchUp(ctx)
		_, err = e.finish(ctx, p, e.codeOf(p), timeline.Confirmed, updates)
	default:
		err = e.record(ctx, Destination{portID: p.ID}, port.Addition{Events: updates})
	}
	return last, err
}

// linkUpdates returns the event that gives a port the parent with that name, or none if it continues that one already.
func (e *Engine) linkUpdates(history *timeline.History, p *timeline.Port, name string) ([]*timeline.Event, error) {
	var link *timeline.Parent
	if name != "" {
		parent, err := e.Port(history, name)
		switch {
		case err != nil:
			return nil, err
		case parent.Notes:
			return nil, fault.Invalid(fault.Plain, "port %s only holds the records made between ports, so no work can continue it", parent.ID)
		case parent == p:
			return nil, fault.Invalid(fault.Plain, "a port cannot continue itself")
		case slices.Contains(history.Lineage(parent), p):
			return nil, fault.Invalid(fault.Plain, "port %s continues %s, so it cannot also come before it; part the two first", parent.ID, p.ID)
		case slices.Contains(history.Lineage(p), parent):
			return nil, nil
		}
		link = timeline.LinkTo(history.Tip(parent), timeline.Chosen) // any port of a thread stands for all of it
	} else if p.Parent == nil && (p.LinkWasDecided() || p.Status != timeline.Active) {
		return nil, nil
	}
	return []*timeline.Event{timeline.LinkEvent(map[string]*timeline.Parent{p.ID: link}, e.Claim)}, nil
}

// portUpdates returns the events that give a port a new title and then a new
// status. They are separate because a title may stay private.
func (e *Engine) portUpdates(p *timeline.Port, given *string, status timeline.Status) (updates []*timeline.Event, err error) {
	if given != nil {
		title, err := text("the title", *given)
		if err != nil {
			return nil, err
		}
		// Choosing the very words that were inferred is a change too: it lets them be shared.
		if e.Redact(title) != p.Title || p.TitleClaim() == timeline.Inferred {
			updates = append(updates, e.portUpdate(p, "Renamed port "+p.Events[0].ID, timeline.Fields{Text: title}))
		}
	}
	if status != "" && status != WorkStatus(p) {
		updates = append(updates, e.statusUpdate(p, status))
	}
	return updates, nil
}

// WorkStatus returns Done or Dropped for a port that someone has finished, and otherwise Open.
func WorkStatus(p *timeline.Port) timeline.Status {
	if p.Done {
		return p.DoneBy().Fields.Status
	}
	return timeline.Open
}

func (e *Engine) statusUpdate(p *timeline.Port, status timeline.Status) *timeline.Event {
	return e.portUpdate(p, fmt.Sprintf("Set port %s to %s", p.Events[0].ID, status), timeline.Fields{Status: status})
}

// portUpdate returns an update of the port. The summary must hold no word of a
// title, so that forgetting one event erases that title.
func (e *Engine) portUpdate(p *timeline.Port, summary string, values timeline.Fields) *timeline.Event {
	update := &timeline.Event{Type: timeline.Update, Text: summary, Claim: e.Claim}
	update.Update, update.Fields = (&timeline.Record{Event: p.Events[0]}).Revise(values)
	return update
}
