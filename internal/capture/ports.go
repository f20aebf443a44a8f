package capture

import (
	"cmp"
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
	history, err := r.Ongoing()
	if err != nil {
		return err
	}
	ended := 0
	for _, p := range history.Ports() {
		if p.Status != timeline.Active || p.Notes || ended == maxEnded {
			continue
		}
		if r.WorktreeDir(p) == "" || p.Automatic && p.Worktree == r.Worktree() && r.isIdle(p) {
			ended++
			if _, err := r.EndUnasked(ctx, p); err != nil && !errors.Is(err, port.ErrPaused) { // or another hook was quicker
				return err
			}
		}
	}
	return nil
}

// openNext opens a conversation's next port, or its first, with a reading in it.
// prompt is what the user has just asked, if anything. It opens none, and returns
// nil, for mere last words after the work was ended.
func (r *recorder) openNext(ctx context.Context, history *timeline.History, held holder, read *reading, prompt string) (*timeline.Port, error) {
	events, session := read.reconcile([]timeline.Session{held.session})
	old := held.port
	if old == nil || old.Status != timeline.Active {
		first := slices.IndexFunc(events, isWork)
		if first < 0 {
			return nil, nil
		}
		events = events[first:]
	}
	p := &timeline.Port{Automatic: true, Events: events, Sessions: []timeline.Session{session}, Parent: r.parentFor(history, held, prompt)}
	if old != nil && old.Status == timeline.Active && old.Automatic {
		last, err := r.EndUnasked(ctx, old)
		if err != nil {
			return nil, err
		}
		if p.Parent != nil && p.Parent.PortID == old.ID {
			p.Parent.EventID = last.EventID
		}
	}
	if p.Parent == nil || !p.Parent.SameWork {
		p.Title = cmp.Or(prose.Title(prompt), timeline.TitleOf(events))
	}
	err := r.OpenPort(ctx, p, entitle(history, p), func(*port.Writer) error { return r.checkNotOvertaken(held.session) })
	r.keepCursors(read, err == nil)
	return p, err
}

// parentFor returns where a conversation's next port continues from, or nil.
func (r *recorder) parentFor(history *timeline.History, held holder, prompt string) *timeline.Parent {
	seen, _ := r.presence(r.Author(), r.Conversation())
	if held.port == nil && seen.Continues != nil && history.Port(seen.Continues.PortID) != nil {
		return seen.Continues
	}
	from, _ := r.Current(history)
	if held.port == nil {
		from = cmp.Or(r.pointedTo(history, prompt), history.Port(seen.BriefedOn), from)
	}
	if from == nil || prose.Title(prompt) != "" && r.IsMerged(from) {
		return nil
	}
	// Once someone has ended the work, even its own conversation may turn to something else.
	same := held.port != nil && !from.Done && !from.EndedOnRequest()
	return &timeline.Parent{PortID: from.ID, EventID: from.Last().EventID, SameWork: same}
}

// pointedTo returns the open thread that a first prompt asks for, or nil.
func (r *recorder) pointedTo(history *timeline.History, prompt string) *timeline.Port {
	var idle []timeline.Thread
	for _, t := range r.Threads(history) {
		if !t.Running && !t.Chat && t.Port.Worktree == r.Worktree() {
			idle = append(idle, t.Thread)
		}
	}
	if t := timeline.About(idle, prompt); t != nil {
		return t.Port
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
	p := &timeline.Port{Automatic: true, Parent: &timeline.Parent{PortID: held.port.ID, EventID: held.port.Last().EventID, SameWork: true}}
	return p, r.OpenPort(ctx, p, entitle(history, p), func(*port.Writer) error {
		history, err := r.Ongoing()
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
		Branch: branch, Worktree: r.Worktree(), Events: events, Sessions: []timeline.Session{session},
	}
	if parent == nil || !parent.SameWork {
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
	history, err := r.OngoingWith(session.ID)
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
