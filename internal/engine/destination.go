package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// ErrNoActivePort is the cause of a failure to record when the caller has no active port.
var ErrNoActivePort = errors.New(`no port is active here; open one with: stateport start "title", or go on from the last with: stateport continue --start`)

// destination is the port that a request records in, and the code that goes with it.
type destination struct {
	// portID is empty for whichever port is the caller's at the time of writing.
	portID string
	code   *evidence.Code
}

// destination reads no port for a person who names none. ofCode says that what
// will be recorded is about this worktree's code, as a check is.
func (e *Engine) destination(ctx context.Context, ofCode bool) (destination, error) {
	if !e.store.Exists() {
		return destination{}, ErrNoStore
	}
	named := !isLatest(e.opts.Port)
	if !named && e.opts.Author == "" {
		return destination{code: e.Code()}, nil
	}
	history, err := e.Ongoing()
	if err != nil {
		return destination{}, err
	}
	var p *timeline.Port
	if named {
		p, err = e.activePort(history)
	} else {
		p, err = e.conversations.Destination(ctx, history, ofCode)
	}
	if err != nil || !named && (p == nil || !p.Automatic && p.Worktree == e.Worktree()) {
		return destination{code: e.Code()}, err
	}
	return destination{portID: p.ID, code: e.codeOf(p)}, nil
}

// portID returns the id of the destination, with the store's lock held. It is ""
// if the caller has no active port, and then an error may say that the port is damaged.
func (e *Engine) portID(w *port.Writer, to destination) (string, error) {
	if to.portID != "" {
		return to.portID, nil
	}
	p, problem := w.LastOpened(e.Worktree())
	if p == nil || p.Automatic {
		history, err := e.Ongoing()
		if err != nil {
			return "", err
		}
		if p = e.ActivePort(history); p == nil {
			return "", problem
		}
	}
	return p.ID, nil
}

// activePort returns the port that the request names, which must be active, or else the caller's.
func (e *Engine) activePort(history *timeline.History) (*timeline.Port, error) {
	if isLatest(e.opts.Port) {
		if p := e.ActivePort(history); p != nil {
			return p, nil
		}
		return nil, ErrNoActivePort
	}
	p, err := history.FindPort(e.opts.Port)
	if err == nil && p.Status != timeline.Active {
		return nil, fmt.Errorf("port %s is paused, and a paused port is not written again; go on from it with: stateport continue %[1]s --start", p.ID)
	}
	return p, err
}

// codeOf returns the code of the worktree that a port was opened in.
func (e *Engine) codeOf(p *timeline.Port) *evidence.Code {
	if e.repo == nil || p.Notes {
		return e.Code()
	}
	return evidence.New(e.repo.Sibling(p.Worktree), e.store)
}

// record appends to the destination.
func (e *Engine) record(ctx context.Context, to destination, add port.Addition) error {
	return e.Write(ctx, add.Events, func(w *port.Writer) error {
		id, err := e.portID(w, to)
		if problem, ok := errors.AsType[*port.Problem](err); ok {
			return fmt.Errorf(`%w; it is left untouched, and stateport start "title" opens a new port`, problem)
		} else if id == "" {
			return cmp.Or(err, ErrNoActivePort)
		}
		return w.Append(id, add)
	})
}
