package engine

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Outcome is what Add or Set did.
type Outcome struct {
	// Subject opened the record, or the port, or is the mark or check that was retired.
	Subject *timeline.Event
	// Event was recorded. It is nil if everything was as asked already.
	Event *timeline.Event
	// Guidance is the project's line for the status that a task has just taken.
	Guidance string
	// Commit is the hash of the commit that was made.
	Commit string
}

// Add opens a record, creating the store if need be.
func (e *Engine) Add(ctx context.Context, t timeline.Type, v Values) (*Outcome, error) {
	if !t.IsRecord() {
		return nil, BadValuef("%.40q is not a type of record; choose from goal, task, rule, risk, question and map", t)
	}
	if v.Commit {
		return nil, BadValuef("--commit finishes a task that exists; add the task first")
	}
	f := timeline.Fields{Status: statusesOf(t)[0]}
	if err := e.fill(&f, t, v); err != nil {
		return nil, err
	}
	history, state := timeline.NewHistory(nil), timeline.NewHistory(nil).Fold(timeline.View{})
	to, err := destination{code: e.Code()}, error(nil)
	if e.store.Exists() {
		if to, err = e.destination(ctx, false); err == nil && (v.Goal != nil || v.After != nil || f.Status == timeline.Done) {
			history, state, err = e.Standing(Place{})
		}
	}
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(e.link(history, state, &f, v), e.prove(ctx, history, state, to.code, nil, t, &f, v)); err != nil {
		return nil, err
	}
	event := &timeline.Event{Type: t, Text: f.Text, Why: f.Why, Files: f.Files, Claim: e.claim()}
	outcome := &Outcome{Subject: event, Event: event, Guidance: e.guidance(t, f.Status)}
	if f.Text, f.Why, f.Files = "", "", nil; f.Status == statusesOf(t)[0] {
		f.Status = ""
	}
	if !reflect.ValueOf(f).IsZero() {
		event.Fields = &f
	}
	if _, err := e.settings(); err != nil {
		return nil, err
	}
	if err := e.Prepare(event); err != nil { // before the snapshot creates a store
		return nil, err
	}
	e.warnOfMissing(event.Files)
	event.Snapshot = e.snapshot(ctx, to.code, event.Files...)
	return outcome, e.recordOrNote(ctx, to, event)
}

// Standing reads the store and folds it at a place. A store with nothing in it has an empty state.
func (e *Engine) Standing(at Place) (*timeline.History, *timeline.State, error) {
	history, err := e.History()
	if err != nil {
		return nil, nil, err
	}
	state, err := e.State(history, at)
	if errors.Is(err, ErrNoPort) {
		return history, history.Fold(timeline.View{}), nil
	}
	return history, state, err
}

func (e *Engine) guidance(t timeline.Type, status timeline.Status) string {
	if t != timeline.Task {
		return ""
	}
	return e.Config().Guidance[string(status)]
}

// recordOrNote appends to the destination, or to the notes port if no port is active.
func (e *Engine) recordOrNote(ctx context.Context, to destination, events ...*timeline.Event) error {
	return e.Write(ctx, events, func(w *port.Writer) error { return e.appendOrNote(w, to, events...) })
}

func (e *Engine) appendOrNote(w *port.Writer, to destination, events ...*timeline.Event) error {
	id, err := e.portID(w, to)
	if problem, damaged := errors.AsType[*port.Problem](err); damaged {
		e.Warn("%v; it is skipped and left untouched", problem)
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
