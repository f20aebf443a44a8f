package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// ActiveError says that a port could not be opened because the worktree has one.
type ActiveError struct{ PortID string }

func (e *ActiveError) Error() string {
	return fmt.Sprintf(`port %s is still active here; add to it with: stateport mark "text", or finish it with: stateport end`, e.PortID)
}

// Start opens a port, creating the store if need be. parent is empty, PORT or
// PORT:EVENT. A port that a hook opened is ended first; any other is in the way.
func (e *Engine) Start(ctx context.Context, title, parent string) (*timeline.Port, error) {
	title, err := text("the title", title)
	if err != nil {
		return nil, err
	}
	p := &timeline.Port{Title: title}
	if !e.store.Exists() && parent == "" {
		return p, e.OpenPort(ctx, p, e.claim())
	}
	e.CatchUp(ctx)
	history, err := e.History()
	if err != nil {
		return nil, err
	}
	if parent != "" {
		if p.Parent, err = e.findParent(history, parent); err != nil {
			return nil, err
		}
	}
	if active := e.ActivePort(history); active != nil && !active.Automatic {
		return nil, &ActiveError{PortID: active.ID}
	} else if active != nil {
		if _, err := e.EndUnasked(ctx, history, active); err != nil {
			return nil, err
		}
	}
	return p, e.OpenPort(ctx, p, e.claim())
}

func (e *Engine) findParent(history *timeline.History, name string) (*timeline.Parent, error) {
	portName, eventName, hasEvent := strings.Cut(name, ":")
	p, err := e.Port(history, portName)
	if err != nil {
		return nil, err
	}
	event := p.Last()
	if hasEvent {
		if event, err = history.FindEvent(eventName, p); err != nil {
			return nil, err
		}
	}
	return &timeline.Parent{PortID: event.PortID, EventID: event.EventID}, nil
}

// OpenPort writes p as this worktree's active port: an intent with that claim, then
// any events that p has. If there is an active port the error is an *ActiveError.
func (e *Engine) OpenPort(ctx context.Context, p *timeline.Port, claim timeline.Claim) error {
	if _, err := e.settings(); err != nil {
		return err
	}
	intent := &timeline.Event{Type: timeline.Intent, Text: p.Title, Claim: claim}
	if err := e.Prepare(intent); err != nil { // before the snapshot creates a store
		return err
	}
	intent.Snapshot = e.snapshot(ctx, e.Code())
	p.Status, p.Branch, p.Worktree = timeline.Active, e.Branch(), e.Worktree()
	p.Title, p.CreatedAt, p.Events = intent.Text, intent.CreatedAt, append([]*timeline.Event{intent}, p.Events...)
	return e.Write(ctx, p.Events, func(w *port.Writer) error {
		active, err := w.Active(p.Worktree)
		if _, damaged := errors.AsType[*port.Problem](err); err != nil && !damaged {
			return err
		}
		if active != nil {
			return &ActiveError{PortID: active.ID}
		}
		return w.Create(p)
	})
}
