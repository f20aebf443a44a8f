package capture

import (
	"context"
	"errors"
	"slices"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

const (
	// longPort is how many events an automatic port takes before its conversation
	// goes on in a child. An append rewrites the file, so this keeps it cheap.
	longPort = 1000
	// maxEnded bounds how many ports one request ends unasked, so that none waits long.
	maxEnded = 3
)

// errOvertaken is the cause of a failure to write what another process has recorded meanwhile.
var errOvertaken = errors.New("another process recorded the same conversation meanwhile; try again")

// isOvertaken reports whether a write failed because another process has ended or opened its port meanwhile.
func isOvertaken(err error) bool {
	return errors.Is(err, errOvertaken) || errors.Is(err, port.ErrPaused)
}

// retryIfOvertaken gives record a few tries. Each must read the store anew.
func retryIfOvertaken(record func() error) (err error) {
	const tries = 3
	for range tries {
		if err = record(); !isOvertaken(err) {
			break
		}
	}
	return err
}

// isOutgrown reports whether a conversation should leave its active port for a child.
func (r *recorder) isOutgrown(p *timeline.Port) bool {
	return r.hasLeft(p) || p.Automatic && (r.isIdle(p) || r.betweenTurns && timeline.EventNumber(p.Last().EventID) >= longPort)
}

func (r *recorder) isIdle(p *timeline.Port) bool {
	lately := r.Now().Add(-r.Config().Idle())
	return !slices.ContainsFunc(p.Events, func(event *timeline.Event) bool { return event.CreatedAt.After(lately) })
}

// endAbandoned ends the automatic ports that are idle, and any port whose
// worktree is gone. It expects the transcripts to have been caught up on.
func (r *recorder) endAbandoned(ctx context.Context) error {
	history, err := r.history()
	if err != nil {
		return err
	}
	if err := r.keepJudgements(ctx, history); err != nil {
		return err
	}
	ended := 0
	for _, p := range history.Ports() {
		if p.Status != timeline.Active || p.Notes || ended == maxEnded {
			continue
		}
		if r.Code.WorktreeDir(p) == "" && !p.IsOnOtherMachine() || p.Automatic && p.Worktree == r.Worktree && r.isIdle(p) {
			ended++
			if _, err := r.EndUnasked(ctx, p); err != nil && !errors.Is(err, port.ErrPaused) { // or another hook was quicker
				return err
			}
		}
	}
	return nil
}

// openNext opens a conversation's next port, or its first, with a reading in it. It
// opens none, and returns nil, for mere last words after the work was ended.
func (r *recorder) openNext(ctx context.Context, history *timeline.History, held holder, read *reading) (*timeline.Port, error) {
	events, session := read.reconcile([]timeline.Session{held.session})
	old := held.port
	if old == nil || old.Status != timeline.Active {
		first := slices.IndexFunc(events, isWork)
		if r.launchedAgain || old == nil && r.continues(history) != nil && (len(events) > 0 || r.betweenTurns) {
			first = 0 // Stateport gave the prompt, and Codex may meet its limit before any other hook runs
		} else if first < 0 {
			return nil, nil
		}
		events = events[first:]
	}
	p := &timeline.Port{Automatic: true, Events: events, Sessions: []timeline.Session{session}, Parent: r.parentFor(history, held, events)}
	if old != nil && old.Status == timeline.Active && old.Automatic {
		last, err := r.EndUnasked(ctx, old)
		if err != nil {
			return nil, err
		}
		if p.Parent != nil && p.Parent.PortID == old.ID {
			p.Parent.EventID = last.EventID
		}
	}
	if p.Parent == nil || p.Parent.Reason != "" {
		p.Title = timeline.TitleOf(events)
	}
	err := r.OpenPort(ctx, p, entitle(history, p), func(*port.Writer) error { return r.checkNotOvertaken(held.session) })
	r.keepCursors(read, err == nil)
	return p, err
}

// parentFor returns where a conversation's next port, which opens with those events, continues from. It is nil for new work.
func (r *recorder) parentFor(history *timeline.History, held holder, events []*timeline.Event) *timeline.Parent {
	if link := r.continues(history); link != nil && (held.port == nil || r.launchedAgain) {
		return link
	}
	if held.port == nil {
		return r.linkShownBy(history, nil, held.session, events)
	}
	from, _ := r.Current(history)
	if !from.Done && !from.Activity.EndedOnRequest && (timeline.TitleOf(events) == "" || !r.IsOver(from) || from.Worktree != r.Worktree) {
		return continuing(from)
	}
	// Once the work has been ended or merged, even its own conversation may turn to something else.
	r.note(held.session, func(p *presence) { p.BriefedOn = from.ID })
	return r.linkShownBy(history, nil, held.session, events)
}

// continues returns the link to the work that the caller was launched on or is a fork of, or nil.
func (r *recorder) continues(history *timeline.History) *timeline.Parent {
	if seen, _ := r.presence(r.Author, r.Conversation); seen.Continues != nil && history.Port(seen.Continues.PortID) != nil {
		return seen.Continues
	}
	return nil
}

// visitingPort returns the port for what a conversation does in this worktree while it stays in another.
func (r *recorder) visitingPort(ctx context.Context, history *timeline.History, held holder) (*timeline.Port, error) {
	find := func(history *timeline.History) *timeline.Port {
		for _, p := range history.Ports() {
			if p.Status == timeline.Active && p.Automatic && !r.hasLeft(p) && p.Events[0].Conversation == held.session.ID {
				return p
			}
		}
		return r.started(history)
	}
	if p := find(history); p != nil {
		return p, nil
	}
	p := &timeline.Port{Automatic: true, Parent: timeline.LinkTo(held.port, "")}
	return p, r.OpenPort(ctx, p, entitle(history, p), func(*port.Writer) error {
		history, err := r.history()
		if err == nil && find(history) != nil {
			return errOvertaken
		}
		return err
	})
}

// writePaused makes a port of work that is over. The parent may be nil.
func (r *recorder) writePaused(ctx context.Context, history *timeline.History, parent *timeline.Parent, branch string, read *reading) (*timeline.Port, error) {
	events, session := read.reconcile(nil)
	p := &timeline.Port{
		Status: timeline.Paused, Automatic: true, CreatedAt: events[0].CreatedAt, Parent: parent,
		Branch: branch, Worktree: r.Worktree, Events: events, Sessions: []timeline.Session{session},
	}
	if parent == nil || parent.Reason != "" {
		p.Title = timeline.TitleOf(events)
	}
	intent := &timeline.Event{Type: timeline.Intent, Claim: entitle(history, p), Author: session.Host, Conversation: session.ID, CreatedAt: p.CreatedAt}
	// It takes its place among the ports by when the conversation was last at work.
	intent.Text, intent.UID = p.Title, uidAt(events[len(events)-1].CreatedAt, "")
	p.Events = append([]*timeline.Event{intent}, events...)
	return p, r.Write(ctx, p.Events[:1], func(w *port.Writer) error {
		if err := r.checkNotOvertaken(read.from); err != nil {
			return err
		}
		err := w.Create(p)
		r.keepCursors(read, err == nil)
		return err
	})
}

// checkNotOvertaken is called with the store's lock held, before a session is given a new port.
func (r *recorder) checkNotOvertaken(session timeline.Session) error {
	history, err := r.history()
	if err == nil && holderOf(history, session.Host, session.ID).session.Revision > session.Revision {
		return errOvertaken
	}
	return err
}

// entitle gives a port without a title its parent's, and returns the title's claim.
func entitle(history *timeline.History, p *timeline.Port) timeline.Claim {
	switch {
	case p.Title != "":
	case p.Parent != nil:
		parent := history.Port(p.Parent.PortID)
		p.Title = parent.Title
		return parent.TitleClaim()
	default:
		p.Title = timeline.Untitled
		if at := slices.IndexFunc(p.Events, func(event *timeline.Event) bool { return event.Type == timeline.Prompt }); at >= 0 {
			p.Title = prose.Opening(p.Events[at].Text)
		}
	}
	return timeline.Inferred
}

// isWork reports whether an event is worth a port of its own. The last words of
// an agent that has just ended one are not.
func isWork(event *timeline.Event) bool {
	return event.Type == timeline.Prompt || event.Type == timeline.Edit || event.Type == timeline.Withdrawal || event.IsCheck()
}
