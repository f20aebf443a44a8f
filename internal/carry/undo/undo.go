// Package undo takes back, in place, what an agent's turn or a pull did to a worktree. Start with [Run].
//
// A turn's changes are worked out from its snapshots (changes.go) and reverted file by file
// (revert.go). A pull or an undo is in the worktree's journal, which reverses it byte for byte.
package undo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Request says what to take back. The zero value is the last turn that changed files, or the last pull.
type Request struct {
	// Event names an event of a turn, which is taken back with its conversation's later ones.
	Event string
	// Redo takes back the last undo.
	Redo bool
	// DryRun changes no file, and fills in the result's Diff.
	DryRun bool
}

// Run takes it back and records that. If it could change none of the files, the result has only Left.
func Run(ctx context.Context, e *engine.Engine, req Request) (*Result, error) {
	if e.Repo == nil {
		return nil, errors.New("there are no snapshots to go back to, since this project is not a git repository")
	}
	if !e.Store.Owned() {
		return nil, engine.ErrNoStore
	}
	journal, err := workcopy.OpenJournal(ctx, e.Repo, e.Store, e.Now())
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	u := &undoer{e: e, journal: journal, Request: req}
	if result, err := u.recoverInterrupted(ctx); result != nil || err != nil {
		return result, err
	}
	p, err := u.plan(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.describe(e.Repo.Root, req.DryRun); err != nil || req.DryRun || p.changesNothing() {
		return &p.Result, err
	}
	if err := u.apply(ctx, p); err != nil {
		return nil, err
	}
	return &p.Result, nil
}

type undoer struct {
	Request
	e       *engine.Engine
	journal *workcopy.Journal
}

// plan is a change that is ready to be made, with what is to be said and recorded of it.
type plan struct {
	*workcopy.Draft
	note
}

// changesNothing is false for a pull or an undo that the user has since taken back by hand. It is
// reversed all the same, so that the next undo or redo goes on to the one before it.
func (p *plan) changesNothing() bool { return p.IsEmpty() && len(p.Left) > 0 }

// recoverInterrupted deals with a change that was interrupted. It returns a result if that was all that was asked for.
func (u *undoer) recoverInterrupted(ctx context.Context) (*Result, error) {
	interrupted := u.journal.Interrupted()
	if interrupted == nil {
		return nil, nil
	}
	if u.DryRun {
		return nil, fmt.Errorf("the last %s was interrupted; run it again first", interrupted.Kind)
	}
	applied, err := u.journal.Recover(ctx)
	if err != nil {
		return nil, err
	}
	again := interrupted.Kind == u.kind() // the same command is being run again
	switch {
	case applied == nil && again, applied == nil && (u.Event != "" || u.Redo && interrupted.Kind == workcopy.Pull):
		return nil, nil
	case applied == nil: // to roll it back was to take it back
		return &Result{Subject: Interrupted, Redo: u.Redo}, nil
	case applied.Kind == workcopy.Pull:
		return nil, applied.Finish()
	}
	n, err := u.finishLate(ctx, applied)
	if err != nil || !again || n.Event != u.Event {
		return nil, err
	}
	return &n.Result, nil
}

func (u *undoer) kind() workcopy.Kind {
	if u.Redo {
		return workcopy.Redo
	}
	return workcopy.Undo
}

func (u *undoer) plan(ctx context.Context) (*plan, error) {
	if u.Redo {
		return u.planRedo(ctx)
	}
	u.e.Conversations.CatchUp(ctx)
	if u.Event != "" {
		return u.planSince(ctx)
	}
	// Most undos are of a recent turn, so older ports are read only if there is none.
	for _, since := range []time.Time{u.e.Now().Add(-time.Hour), u.e.Now().AddDate(0, 0, -2), u.e.Now().AddDate(0, 0, -workcopy.KeptDays), {}} {
		if p, err := u.planLast(ctx, since); p != nil || err != nil {
			return p, err
		}
	}
	return nil, errors.New("there is nothing to undo: no recorded turn or pull has changes that are still in this worktree")
}

// planLast plans to take back whichever last changed files: one of this machine's turns, or
// a pull. It returns nil if that cannot be told from what happened since a time.
func (u *undoer) planLast(ctx context.Context, since time.Time) (*plan, error) {
	all, err := u.readTurns(since)
	if err != nil {
		return nil, err
	}
	turns := slices.DeleteFunc(slices.Clone(all.turns), func(t *turn) bool { return t.first().Machine != "" })
	slices.SortStableFunc(turns, func(a, b *turn) int { return a.lastEdited().Compare(b.lastEdited()) })
	for _, t := range slices.Backward(turns) {
		if t.lastEdited().Before(since) || u.journal.Last(workcopy.Pull, t.lastEdited()) != nil {
			break
		}
		if t.began().Before(since) {
			return nil, nil
		}
		if p, err := u.planTurns(ctx, all, t); p != nil || err != nil {
			return p, err
		}
	}
	if pull := u.journal.Last(workcopy.Pull, since); pull != nil {
		return u.planPull(ctx, pull)
	}
	return nil, nil
}

// planSince plans to take back the turn that has the named event, and its conversation's later ones.
func (u *undoer) planSince(ctx context.Context) (*plan, error) {
	history, err := u.e.Read(engine.Scope{Ports: []string{""}, Events: []string{u.Event}})
	if err != nil {
		return nil, err
	}
	named, err := u.e.Event(history, u.Event)
	if err != nil {
		return nil, err
	}
	holder := history.Port(named.PortID)
	if holder.Worktree != u.e.Worktree {
		return nil, fmt.Errorf("%s was recorded in another worktree; undo it there", named.ID)
	}
	all, err := u.readTurns(holder.CreatedAt)
	if err != nil {
		return nil, err
	}
	var turns []*turn
	for _, t := range all.turns {
		hasNamed := slices.ContainsFunc(t.events, func(e *timeline.Event) bool { return e.UID == named.UID })
		if hasNamed || turns != nil && t.conversation == turns[0].conversation {
			turns = append(turns, t)
		}
	}
	if turns == nil {
		return nil, fmt.Errorf("%s is no part of an agent's turn; name a prompt, or anything that followed one", named.ID)
	}
	p, err := u.planTurns(ctx, all, turns...)
	if p == nil && err == nil {
		err = fmt.Errorf("there is nothing to undo: no change from that conversation since %s is still in this worktree", named.ID)
	}
	return p, err
}

// planTurns plans to take back the turns, which are oldest first. It returns nil if none has a change that is still there.
func (u *undoer) planTurns(ctx context.Context, all *worktreeTurns, turns ...*turn) (*plan, error) {
	r := &reverter{undoer: u, files: map[workcopy.Name]*file{}, others: map[workcopy.Name]string{}}
	p := &plan{note: note{Event: u.Event, Result: Result{Subject: Turns}}}
	var undone []*turn
	for _, t := range slices.Backward(turns) {
		if t.undone {
			continue
		}
		c, err := all.changesOf(ctx, t)
		if err == nil {
			err = r.revert(ctx, c)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot undo the turn %s: %w", t.name(), err)
		}
		if !r.foundChanges() {
			continue
		}
		if err := u.checkBranch(ctx, t, c); err != nil {
			return nil, err
		}
		p.Committed = p.Committed || c.before.Head != c.after.Head
		undone = append(undone, t)
	}
	if len(turns) > 1 { // those that changed nothing count as undone too
		undone = slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return t.undone })
	}
	if !r.foundChanges() {
		return nil, nil
	}
	var err error
	p.Draft, p.Left, err = r.finish(ctx, undone[0].began())
	p.noteTurns(undone)
	return p, err
}

// checkBranch refuses to take one branch's changes out of another that never had them,
// or out of an unfinished merge, which git would then record as made without them.
func (u *undoer) checkBranch(ctx context.Context, t *turn, c *changes) error {
	if under, stepped := workcopy.Operation(u.e.Repo); stepped.After(t.began()) {
		return fmt.Errorf("a %s has changed the files since the turn %s began; finish or abort it first", under, t.name())
	}
	if len(c.files) == 0 || c.after.Branch == u.e.Branch() || workcopy.IsAncestor(ctx, u.e.Repo, c.after.Head, "HEAD") {
		return nil
	}
	return fmt.Errorf("the turn %s was on another branch; switch to %s first", t.name(), prose.Text(branchOrCommit(c.after.Branch, c.after.Head)))
}

func (u *undoer) planPull(ctx context.Context, pull *workcopy.Change) (*plan, error) {
	p, err := u.planReverse(ctx, pull)
	if err != nil {
		return nil, fmt.Errorf("cannot undo the last pull: %w", err)
	}
	p.Subject = Pull
	_ = json.Unmarshal(pull.Note, &p.Lacking) // without a note nothing is known to be lacking
	// To move the branch back would also drop any commit that was made since.
	if pull.From.Branch != "" && pull.From.Branch == pull.To.Branch && pull.From.Commit != pull.To.Commit && p.From == pull.To {
		p.FormerCommit = pull.From.Commit
	}
	return p, nil
}

func (u *undoer) planRedo(ctx context.Context) (*plan, error) {
	last := u.journal.Last(workcopy.Undo, time.Time{})
	if last == nil {
		return nil, fmt.Errorf("there is nothing to redo: no undo of the last %d days still stands in this worktree", workcopy.KeptDays)
	}
	p, err := u.planReverse(ctx, last)
	if err != nil {
		return nil, fmt.Errorf("cannot redo: %w", err)
	}
	undone := noteOf(last)
	p.Subject, p.Turns, p.PortID, p.Redo = undone.Subject, undone.Turns, undone.PortID, true
	event, err := u.eventOf(last)
	if event != nil {
		p.Undoes = []string{event.UID}
	}
	return p, err
}

func (u *undoer) planReverse(ctx context.Context, c *workcopy.Change) (*plan, error) {
	draft, kept, err := u.journal.Reverse(ctx, c, u.kind())
	if err != nil {
		return nil, err
	}
	p := &plan{Draft: draft}
	for _, file := range kept {
		p.Left = append(p.Left, Left{Path: string(file.Path), Reason: changedSince, Copy: file.Copy})
	}
	if draft.From != draft.To {
		p.SwitchedTo = branchOrCommit(string(draft.To.Branch), draft.To.Commit)
	}
	return p, nil
}

func branchOrCommit(branch, commit string) string {
	if branch != "" {
		return branch
	}
	return fmt.Sprintf("commit %.7s", commit)
}
