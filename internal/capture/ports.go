package capture

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// abandoned returns the active port if a hook opened it and the work has moved on.
// A detached HEAD, as in a rebase, is not another branch.
func (r *recorder) abandoned(history *timeline.History) *timeline.Port {
	p := r.ActivePort(history)
	if p == nil || !p.Automatic {
		return nil
	}
	if branch := r.Branch(); branch != "" && branch != p.Branch {
		return p
	}
	lately := r.Now().Add(-time.Duration(r.Config().IdleHours) * time.Hour)
	if slices.ContainsFunc(p.Events, func(event *timeline.Event) bool { return event.CreatedAt.After(lately) }) {
		return nil
	}
	return p
}

// endAbandoned expects the transcripts to have been caught up on.
func (r *recorder) endAbandoned(ctx context.Context) error {
	history, err := r.History()
	if err != nil {
		return err
	}
	if p := r.abandoned(history); p != nil {
		_, err = r.EndUnasked(ctx, history, p)
	}
	if errors.Is(err, port.ErrPaused) {
		return nil // another hook was quicker
	}
	return err
}

// openFor opens a port with the batch in it. prompt is what the user has just asked, if anything.
func (r *recorder) openFor(ctx context.Context, history *timeline.History, all batch, prompt string) error {
	add := all.addition(nil)
	// What was said after the last port had ended is no part of this one.
	first := slices.IndexFunc(add.Events, isWork)
	if first < 0 {
		return nil
	}
	p := &timeline.Port{Automatic: true, Events: add.Events[first:], Sessions: add.Sessions, Title: titleFrom(prompt)}
	latest := history.Latest(r.Worktree(), r.Branch())
	if latest == nil && prompt == "" {
		p.Title = firstTitle(p.Events)
	}
	if latest != nil && p.Title != "" && latest.Branch != r.Branch() {
		latest = nil
	}
	err := r.OpenPort(ctx, p, descend(p, latest))
	if _, opened := errors.AsType[*engine.ActiveError](err); opened {
		return r.appendBatch(ctx, all)
	}
	r.keepCursors(all, err == nil)
	return err
}

// writePaused makes a port of work that is over. With a parent it goes on with the parent's subject.
func (r *recorder) writePaused(ctx context.Context, parent *timeline.Port, branch string, all batch) (*timeline.Port, error) {
	add := all.addition(nil)
	p := &timeline.Port{
		Status: timeline.Paused, Automatic: true, CreatedAt: add.Events[0].CreatedAt,
		Branch: branch, Worktree: r.Worktree(), Events: add.Events, Sessions: add.Sessions,
	}
	if parent == nil {
		p.Title = firstTitle(add.Events)
	}
	intent := &timeline.Event{Type: timeline.Intent, Claim: descend(p, parent), Author: add.Events[0].Author, CreatedAt: p.CreatedAt}
	// It takes its place among the ports by when the conversation was last at work.
	intent.Text, intent.UID = p.Title, uidAt(add.Events[len(add.Events)-1].CreatedAt, "")
	p.Events = append([]*timeline.Event{intent}, add.Events...)
	err := r.Write(ctx, p.Events[:1], func(w *port.Writer) error {
		if r.readMeanwhile(all) {
			return errors.New("another process recorded the same conversation meanwhile; try again")
		}
		if err := w.Create(p); err != nil {
			return err
		}
		r.keepCursors(all, true)
		return nil
	})
	return p, err
}

// readMeanwhile reports whether any of the sessions has been written since its reading was read.
func (r *recorder) readMeanwhile(all batch) bool {
	history, _ := r.Store().Read() // its problems have been reported
	holders := holders(history)
	return slices.ContainsFunc(all, func(read *reading) bool {
		return holders[sessionKey{read.from.Host, read.from.ID}].session.Revision > read.from.Revision
	})
}

// descend makes p a child of the parent, if there is one, whose title it takes
// if it has none. It returns the title's claim.
func descend(p, parent *timeline.Port) timeline.Claim {
	if parent != nil {
		p.Parent = &timeline.Parent{PortID: parent.ID, EventID: parent.Last().EventID}
	}
	switch {
	case p.Title != "":
	case parent == nil:
		p.Title = untitled
		if at := slices.IndexFunc(p.Events, func(event *timeline.Event) bool { return event.Type == timeline.Prompt }); at >= 0 {
			p.Title = opening(p.Events[at].Text)
		}
	default:
		p.Title = parent.Title
		return parent.Events[0].Claim
	}
	return timeline.Inferred
}
