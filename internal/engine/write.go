package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

const (
	// MaxText is the most bytes that one text may have.
	MaxText = 64 << 10
	// MaxFiles is the most paths that one event may name.
	MaxFiles = 1000
)

// ErrNoActivePort is the cause of a failure to record when no port is active in the worktree.
var ErrNoActivePort = errors.New(`no port is active here; open one with: stateport start "title", or go on from the last with: stateport continue --start`)

// Write makes the events fit to store and calls change with the store's lock held.
func (e *Engine) Write(ctx context.Context, events []*timeline.Event, change func(*port.Writer) error) error {
	if _, err := e.settings(); err != nil {
		return err
	}
	for _, event := range events {
		if err := e.Prepare(event); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(e.opts.LockWait, 10*time.Second))
	defer cancel()
	err := e.store.Write(ctx, change)
	e.lastRead, e.indexKept = nil, false
	if e.opts.Author != "" && isReadOnly(err) {
		return fmt.Errorf("%w; if a sandbox keeps you from writing, use the stateport MCP server's tool of the same name, such as mcp__stateport__mark", err)
	}
	return err
}

func isReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// Prepare dates an event, checks its size and redacts it.
func (e *Engine) Prepare(event *timeline.Event) error {
	if event.CreatedAt.IsZero() {
		event.CreatedAt = e.Now()
	}
	event.Author = cmp.Or(event.Author, e.opts.Author)
	for _, text := range texts(event) {
		if len(*text) > MaxText {
			return fmt.Errorf("a text of %d bytes is over the limit of 64 KiB, and nothing was recorded; put it in a file and name that with --file", len(*text))
		}
		*text = e.Redact(strings.ToValidUTF8(*text, "\ufffd"))
	}
	if c := event.Command; c != nil && c.Args != nil && shell.Quote(c.Args) != c.Line {
		c.Args = nil // the line was redacted, so they hold the secret
	}
	return nil
}

// texts returns every part of an event that holds free text.
func texts(event *timeline.Event) []*string {
	all := []*string{&event.Text, &event.Why, &event.Answers}
	if c := event.Command; c != nil {
		all = append(all, &c.Line, &c.Output)
	}
	if f := event.Fields; f != nil {
		all = append(all, &f.Text, &f.Why, &f.Next, &f.Check, &f.Owner, &f.Phase, &f.Reason, &f.Blocker,
			&f.WaitsOn, &f.Until, &f.Mitigation, &f.Answer, &f.Evidence, &f.NoEvidence)
		for i := range f.Tags {
			all = append(all, &f.Tags[i])
		}
	}
	return all
}

// destination is the port that a request records in, and the code that goes with it.
type destination struct {
	// portID is empty for whichever port is active in this worktree at the time of writing.
	portID string
	code   *evidence.Code
}

// destination reads no port unless the request names one.
func (e *Engine) destination() (destination, error) {
	if !e.store.Exists() {
		return destination{}, ErrNoStore
	}
	if isLatest(e.opts.Port) {
		return destination{code: e.Code()}, nil
	}
	history, err := e.History()
	if err != nil {
		return destination{}, err
	}
	p, err := e.activePort(history)
	if err != nil {
		return destination{}, err
	}
	return destination{portID: p.ID, code: e.codeOf(p)}, nil
}

// activePort returns the port that the request names, which must be active, or else the worktree's.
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
		if to.portID != "" {
			return w.Append(to.portID, add)
		}
		p, err := w.Active(e.Worktree())
		if problem, ok := errors.AsType[*port.Problem](err); ok {
			return fmt.Errorf(`%w; it is left untouched, and stateport start "title" opens a new port`, problem)
		} else if err != nil || p == nil {
			return cmp.Or(err, ErrNoActivePort)
		}
		return w.Append(p.ID, add)
	})
}

// Snapshot stores this worktree's code as it is now, with the ids of the given paths.
func (e *Engine) Snapshot(ctx context.Context, paths ...string) *timeline.Snapshot {
	return e.snapshot(ctx, e.Code(), paths...)
}

// snapshot never fails a write: an event without the code is better than none.
func (e *Engine) snapshot(ctx context.Context, code *evidence.Code, paths ...string) *timeline.Snapshot {
	snapshot, err := code.Snapshot(ctx, paths...)
	if err != nil && !isReadOnly(err) {
		e.Warn("no snapshot of the code was taken: %v", err)
	}
	return snapshot
}

// text refuses a blank text, and gives the rest one kind of line break and no space at the ends.
func text(what, given string) (string, error) {
	clean := Tidy(given)
	if clean == "" {
		return "", fmt.Errorf("%s is empty", what)
	}
	return clean, nil
}

// Tidy gives a text one kind of line break and no space at its ends.
func Tidy(given string) string { return strings.TrimSpace(strings.ReplaceAll(given, "\r\n", "\n")) }
