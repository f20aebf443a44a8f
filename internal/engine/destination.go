package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// ErrNoActivePort is the cause of a failure to record when the caller has no active port.
var ErrNoActivePort error = fault.New(fault.NoActivePort, "no port is active here")

// Destination is the port that a request records in, and the code that goes with it.
type Destination struct {
	// portID is empty for whichever port is the caller's at the time of writing.
	portID string
	Code   *evidence.Code
	notes  bool
}

// InNotes is the destination of an event that is no part of anyone's work.
var InNotes = Destination{notes: true}

// destination finds where the caller records, and reads no port for a person who names none.
// ofCode says that what will be recorded is about this worktree's code, as a check is.
func (e *Engine) destination(ctx context.Context, ofCode bool) (Destination, error) {
	if !e.Store.Exists() {
		return Destination{}, ErrNoStore
	}
	named := !isLatest(e.opts.Port)
	if !named && e.Author == "" {
		return Destination{Code: e.Code}, nil
	}
	history, err := e.Read(Scope{})
	if err != nil {
		return Destination{}, err
	}
	var p *timeline.Port
	if named {
		p, err = e.PortToWrite(history)
	} else {
		p, err = e.Conversations.Destination(ctx, history, ofCode)
	}
	if err != nil || !named && (p == nil || !p.Automatic && p.Worktree == e.Worktree) {
		return Destination{Code: e.Code}, err
	}
	return Destination{portID: p.ID, Code: e.codeOf(p)}, nil
}

// portID returns the id of the destination, with the store's lock held. It is ""
// if the caller has no active port, and then an error may say that the port is damaged.
func (e *Engine) portID(w *port.Writer, to Destination) (string, error) {
	if to.portID != "" || to.notes {
		return to.portID, nil
	}
	p, problem := w.LastOpened(e.Worktree)
	if p == nil || p.Automatic {
		history, err := e.Read(Scope{})
		if err != nil {
			return "", err
		}
		if p = e.Conversations.Active(history); p == nil {
			return "", problem
		}
	}
	return p.ID, nil
}

// PortToWrite returns the port that the request names, which must be active, or else the caller's.
func (e *Engine) PortToWrite(history *timeline.History) (*timeline.Port, error) {
	if isLatest(e.opts.Port) {
		if p := e.Conversations.Active(history); p != nil {
			return p, nil
		}
		return nil, ErrNoActivePort
	}
	p, err := history.FindPort(e.opts.Port)
	if err == nil && p.Status != timeline.Active {
		return nil, fault.New(fault.PortPaused, "port %s is paused, and a paused port is not written again", p.ID).About(p.ID, "")
	}
	return p, err
}

// codeOf returns the code of the worktree that a port was opened in.
func (e *Engine) codeOf(p *timeline.Port) *evidence.Code {
	if e.Repo == nil || p.Notes {
		return e.Code
	}
	return evidence.New(e.Repo.Sibling(p.Worktree), e.Store)
}

// record appends to the destination.
func (e *Engine) record(ctx context.Context, to Destination, add port.Addition) error {
	return e.Write(ctx, add.Events, func(w *port.Writer) error {
		id, err := e.portID(w, to)
		if problem, ok := errors.AsType[*port.Problem](err); ok {
			return fault.New(fault.PortDamaged, "%w; it is left untouched", problem)
		} else if id == "" {
			return cmp.Or(err, ErrNoActivePort)
		}
		return w.Append(id, add)
	})
}
