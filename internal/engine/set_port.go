package engine

import (
	"context"
	"fmt"
	"reflect"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// subject returns the event that Set is to change. A port is named by its intent.
func (e *Engine) subject(history *timeline.History, name string) (*timeline.Event, error) {
	event, err := e.Event(history, name)
	if err == nil || name == "" {
		return event, err
	}
	p, portErr := e.Port(history, name)
	if portErr == nil {
		return p.Events[0], nil
	}
	if looksLikePort := name[0] >= '0' && name[0] <= '9' && len(name) > 4 && name[4] == '-'; looksLikePort || isLatest(name) {
		return nil, portErr
	}
	return nil, err
}

// setPort renames a port, finishes it, or takes back that it was finished.
// Finishing an active port ends it. What concerns a paused port is recorded in
// the notes port, so that it does not count as activity in any other work.
func (e *Engine) setPort(ctx context.Context, history *timeline.History, p *timeline.Port, v Values) (*Outcome, error) {
	updates, err := e.portUpdates(p, v)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{Subject: p.Events[0]}
	if updates == nil {
		return outcome, nil
	}
	for _, update := range updates {
		outcome.Event, update.UID = update, floorAfter(history, history.Events()[len(history.Events())-1])
	}
	switch {
	case p.Status != timeline.Active:
		err = e.Write(ctx, updates, func(w *port.Writer) error { return e.appendToNotes(w, updates...) })
	case outcome.Event.Fields.Status.Ended():
		e.CatchUp(ctx)
		_, err = e.finish(ctx, p, e.codeOf(p), timeline.Confirmed, updates)
	default:
		err = e.record(ctx, destination{portID: p.ID}, port.Addition{Events: updates})
	}
	return outcome, err
}

// portUpdates returns the events that give a port those values: a new title
// first, then a new status. They are separate because a title may stay private.
func (e *Engine) portUpdates(p *timeline.Port, v Values) (updates []*timeline.Event, err error) {
	if p.Notes {
		return nil, BadValuef("port %s only holds the records made between ports, so it cannot be renamed or finished", p.ID)
	}
	if !reflect.DeepEqual(v, Values{Text: v.Text, Status: v.Status}) {
		return nil, BadValuef("only the text and the status of a port can be set")
	}
	if v.Text != nil {
		title, err := text("the title", *v.Text)
		if err != nil {
			return nil, err
		}
		// Choosing the very words that were inferred is a change too: it lets them be shared.
		if e.Redact(title) != p.Title || p.TitleClaim() == timeline.Inferred {
			updates = append(updates, e.portUpdate(p, "Renamed port "+p.Events[0].ID, timeline.Fields{Text: title}))
		}
	}
	if v.Status != nil {
		status, _ := ParseStatus(*v.Status) // refused below, with the statuses that a port can have
		if !status.Ended() && status != timeline.Open {
			return nil, BadValuef("%.40q is not a status that a port can be given; choose from done, dropped and open", *v.Status)
		}
		if status != WorkStatus(p) {
			updates = append(updates, e.statusUpdate(p, status))
		}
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
	update := &timeline.Event{Type: timeline.Update, Text: summary, Claim: e.claim()}
	update.Update, update.Fields = (&timeline.Record{Event: p.Events[0]}).Revise(values)
	return update
}
