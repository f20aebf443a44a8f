package engine

import (
	"context"
	"strings"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// stillActive is the error for a port that cannot be opened because the worktree has this one.
func stillActive(portID string) error {
	return fault.New(fault.PortActive, "port %s is still active here", portID).About(portID, "")
}

// Start opens a port, creating the store if need be. parent is empty, PORT or
// PORT:EVENT. The caller's automatic port is ended first; one started by hand is in the way.
func (e *Engine) Start(ctx context.Context, title, parent string) (*timeline.Port, error) {
	title, err := text("the title", title)
	if err != nil {
		return nil, err
	}
	p := &timeline.Port{Title: title}
	if !e.Store.Exists() && parent == "" {
		return p, e.openByHand(ctx, p, e.Claim)
	}
	e.Conversations.CatchUp(ctx)
	portName, eventName, _ := strings.Cut(parent, ":")
	history, err := e.Read(Scope{Ports: []string{portName}, Events: []string{eventName}})
	if err != nil {
		return nil, err
	}
	if parent != "" {
		if p.Parent, err = e.findParent(history, parent); err != nil {
			return nil, err
		}
	}
	if active := e.portToReplace(history); active != nil && !active.Automatic {
		return nil, stillActive(active.ID)
	} else if active != nil {
		if _, err := e.EndUnasked(ctx, active); err != nil {
			return nil, err
		}
	}
	return p, e.openByHand(ctx, p, e.Claim)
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

// OpenPort writes p as an active port of this worktree: an intent with that claim,
// then any events that p has. allow is called first, with the store's lock held.
func (e *Engine) OpenPort(ctx context.Context, p *timeline.Port, claim timeline.Claim, allow func(*port.Writer) error) error {
	intent := &timeline.Event{Type: timeline.Intent, Text: p.Title, Claim: claim}
	if err := e.Prepare(intent); err != nil { // before the snapshot creates a store
		return err
	}
	intent.Snapshot = e.Snapshot(ctx, e.Code)
	p.Status, p.Branch, p.Worktree = timeline.Active, e.Branch(), e.Worktree
	p.Title, p.CreatedAt, p.Events = intent.Text, intent.CreatedAt, append([]*timeline.Event{intent}, p.Events...)
	return e.Write(ctx, p.Events, func(w *port.Writer) error {
		if err := allow(w); err != nil {
			return err
		}
		return w.Create(p)
	})
}

// openByHand opens the one port that someone may have started in a worktree. It
// fails if there is one already.
func (e *Engine) openByHand(ctx context.Context, p *timeline.Port, claim timeline.Claim) error {
	return e.OpenPort(ctx, p, claim, func(*port.Writer) error {
		history, err := e.Read(Scope{})
		if err != nil {
			return err
		}
		if started := history.Active(p.Worktree); started != nil && !started.Automatic {
			return stillActive(started.ID)
		}
		return nil
	})
}

// portToReplace returns the port that must end before one is started here by hand, or nil: the
// one that was started before, or else the caller's. Other conversations keep theirs.
func (e *Engine) portToReplace(history *timeline.History) *timeline.Port {
	if p := history.Active(e.Worktree); p == nil || !p.Automatic {
		return p
	}
	if p := e.Conversations.Active(history); p != nil && p.Worktree == e.Worktree {
		return p
	}
	return nil
}
