package engine

import (
	"context"
	"errors"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// NoteDestination returns where RecordOrNote would record. Unlike a mark, a record needs no store yet.
func (e *Engine) NoteDestination(ctx context.Context) (Destination, error) {
	if !e.Store.Exists() {
		return Destination{Code: e.Code}, nil
	}
	return e.destination(ctx, false)
}

// RecordOrNote appends an event to the destination, or to the notes port if no port is
// active. allow, if set, is called first, with the store's lock held, and may refuse.
func (e *Engine) RecordOrNote(ctx context.Context, to Destination, event *timeline.Event, allow func() error) error {
	return e.Write(ctx, []*timeline.Event{event}, func(w *port.Writer) error {
		if allow != nil {
			if err := allow(); err != nil {
				return err
			}
		}
		return e.appendOrNote(w, to, event)
	})
}

func (e *Engine) appendOrNote(w *port.Writer, to Destination, events ...*timeline.Event) error {
	id, err := e.portID(w, to)
	if problem, damaged := errors.AsType[*port.Problem](err); damaged {
		WarnOfSkipped(e, []*port.Problem{problem})
	} else if err != nil {
		return err
	}
	if id == "" {
		return e.appendToNotes(w, events...)
	}
	return w.Append(id, port.Addition{Events: events})
}

// appendToNotes opens a notes port if none is open.
func (e *Engine) appendToNotes(w *port.Writer, events ...*timeline.Event) error {
	p, err := w.Notes()
	if err != nil {
		return err
	}
	if p != nil {
		return w.Append(p.ID, port.Addition{Events: events})
	}
	intent := &timeline.Event{Type: timeline.Intent, Text: "Notes", Claim: timeline.Confirmed, CreatedAt: e.Now()}
	return w.Create(&timeline.Port{
		Title: intent.Text, Status: timeline.Active, CreatedAt: intent.CreatedAt, Notes: true,
		Events: append([]*timeline.Event{intent}, events...),
	})
}

// UIDFloorAfter returns the highest UID up to this event. A new event with a higher one
// sorts after it, even if clocks disagree.
func UIDFloorAfter(history *timeline.History, event *timeline.Event) (floor string) {
	for _, earlier := range history.Events() {
		floor = max(floor, earlier.Floor, earlier.UID)
		if earlier == event {
			break
		}
	}
	return floor
}
