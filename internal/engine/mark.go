package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Note is a mark as someone gives it.
type Note struct {
	// Type is one of the marks; empty is a plain one.
	Type      timeline.Type
	Text, Why string
	Files     []string
	// Supersedes names an earlier mark that this one replaces.
	Supersedes string
}

// Mark records a note, with a snapshot, in the active port.
func (e *Engine) Mark(ctx context.Context, note Note) (*timeline.Event, error) {
	event := &timeline.Event{Type: cmp.Or(note.Type, timeline.Mark), Why: Tidy(note.Why), Claim: e.Claim}
	if !event.Type.IsMark() {
		return nil, fmt.Errorf("%q is not a type of mark; choose from mark, decision, failed, verified and next", note.Type)
	}
	var err error
	if event.Text, err = text("the mark's text", note.Text); err != nil {
		return nil, err
	}
	if event.Files, err = e.Paths(note.Files); err != nil {
		return nil, err
	}
	to, err := e.destination(ctx, false)
	if err != nil {
		return nil, err
	}
	if to.portID == "" { // a named port may be another worktree's
		e.WarnOfMissing(event.Files)
	}
	if note.Supersedes != "" {
		if event.Supersedes, err = e.supersedable(note.Supersedes); err != nil {
			return nil, err
		}
		event.UID = event.Supersedes
	}
	event.Snapshot = e.Snapshot(ctx, to.Code, event.Files...)
	return event, e.record(ctx, to, port.Addition{Events: []*timeline.Event{event}})
}

// supersedable returns the UID of the named mark, if it still stands.
func (e *Engine) supersedable(name string) (string, error) {
	state, err := e.Fold(Place{}, Scope{Events: []string{name}})
	if err != nil {
		return "", err
	}
	old, err := e.Event(state.History(), name)
	if err != nil {
		return "", err
	}
	if !old.Type.IsMark() || old.Command != nil {
		return "", fault.New(fault.NotAMark, "%s is not a mark, so it cannot be superseded", old.ID).About(old.ID, "")
	}
	if by := state.RetiredBy(old); by != nil && by.Supersedes != "" {
		return "", fault.New(fault.Plain, "%s was superseded by %s; use %s %[2]s", old.ID, by.ID, fault.Arg("supersedes"))
	}
	return old.UID, nil
}
