package capture

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// maxFollowed is how many of the latest conversations are caught up on.
const maxFollowed = 10

// CatchUp implements engine.Conversations.
func (r *recorder) CatchUp(ctx context.Context) {
	history, err := r.history()
	if err != nil {
		return // the request itself is about to say so
	}
	if err := r.catchUp(ctx, history, r.extentFromOutside(history, completed)); err != nil {
		r.Warn("what the transcripts have gained was not recorded: %v", err)
	}
}

// catchUp records so much of each transcript that this worktree follows, in its conversation's port.
func (r *recorder) catchUp(ctx context.Context, history *timeline.History, how func(timeline.Session) extent) error {
	for _, held := range r.followedHere(history) {
		err := r.recordLate(ctx, history, held, r.readOn(ctx, held.session, how(held.session)))
		if err != nil && !isOvertaken(err) {
			return err
		}
	}
	return nil
}

// recordLate writes a reading that no hook of its conversation is there to write.
func (r *recorder) recordLate(ctx context.Context, history *timeline.History, held holder, read *reading) error {
	events, _ := read.reconcile(nil)
	switch p := r.lateDestination(history, held, events); {
	case p == nil, len(events) == 0 && !read.moved():
		r.keepCursors(read, false)
		return nil
	case p.Status == timeline.Active:
		return r.appendTo(ctx, history, p, held, read)
	default:
		_, err := r.writePaused(ctx, history, continuing(p), p.Branch, read)
		return err
	}
}

// lateDestination returns the active port that a conversation's late events belong
// in, or else the paused one that they continue. It is nil if they are not worth a port.
func (r *recorder) lateDestination(history *timeline.History, held holder, events []*timeline.Event) *timeline.Port {
	switch {
	case held.port.Status == timeline.Active:
		return held.port
	case len(events) == 0:
		return nil
	case slices.ContainsFunc(events, isWork):
		return cmp.Or(r.portFor(history, held), r.lastEnded(history, held.port))
	}
	return r.portFor(history, held)
}

// appendTo adds a reading to an active port, with the link to a thread that it shows, if any.
func (r *recorder) appendTo(ctx context.Context, history *timeline.History, p *timeline.Port, held holder, read *reading) error {
	var link []*timeline.Event
	events, _ := read.reconcile(nil)
	if parent := r.linkShownBy(history, p, held.session, events); parent != nil {
		link = append(link, r.linkEvent(p, parent, timeline.Inferred))
	}
	return r.Write(ctx, link, func(w *port.Writer) error {
		head, err := w.Head(p.ID)
		if err != nil {
			return err
		}
		events, session := read.reconcile(append([]timeline.Session{held.session}, head.Sessions...))
		err = w.Append(p.ID, port.Addition{Events: append(link, events...), Sessions: []timeline.Session{session}})
		r.keepCursors(read, err == nil)
		return err
	})
}

// Unrecorded implements engine.Conversations. It also shows what running turns have said so
// far. What belongs in a child is shown in the parent, since a child has no id until it is written.
func (r *recorder) Unrecorded(history *timeline.History) map[string]port.Addition {
	how, additions := r.extentFromOutside(history, underWay), map[string]port.Addition{}
	for _, held := range r.followedHere(history) {
		events, session := r.readOn(context.Background(), held.session, how(held.session)).reconcile(nil)
		p := r.lateDestination(history, held, events)
		if p == nil || len(events) == 0 {
			continue
		}
		more, known := additions[p.ID]
		if !known {
			more.Sessions = slices.Clone(p.Sessions)
		}
		more.Sessions = append(slices.DeleteFunc(more.Sessions, sameSession(session)), session)
		for _, event := range events {
			event.EventID = timeline.EventID(timeline.EventNumber(p.Last().EventID) + len(more.Events) + 1)
			event.UID = uidAt(event.CreatedAt, event.Source)
			more.Events = append(more.Events, event)
		}
		additions[p.ID] = more
	}
	return additions
}

// uidAt returns a ULID of that time which depends on nothing else but the seed.
func uidAt(at time.Time, seed string) string {
	return ulid.MustNew(ulid.Timestamp(at), strings.NewReader(fingerprint(seed))).String()
}

// followed returns the conversations of the active ports in any worktree, and then this worktree's latest others.
func (r *recorder) followed(history *timeline.History) (all []holder) {
	type sessionKey struct{ host, id string }
	holders := map[sessionKey]holder{}
	for _, status := range []timeline.PortStatus{timeline.Active, timeline.Paused} {
		for _, p := range history.Ports() {
			if p.Status != status || status == timeline.Paused && (p.Worktree != r.Worktree || len(all) >= maxFollowed) {
				continue
			}
			for _, session := range slices.Backward(p.Sessions[max(0, len(p.Sessions)-maxFollowed):]) {
				key := sessionKey{session.Host, session.ID}
				if holders[key].port == nil {
					holders[key] = holderOf(history, session.Host, session.ID)
				}
				if holders[key].port == p {
					all = append(all, holders[key])
				}
			}
		}
	}
	return all
}

// followedHere returns those of this worktree that may have more to record, the one that last wrote at the end.
func (r *recorder) followedHere(history *timeline.History) []holder {
	here := slices.DeleteFunc(r.followed(history), func(held holder) bool { return held.port.Worktree != r.Worktree || held.isComplete() })
	slices.SortStableFunc(here, func(a, b holder) int { return written(a.session).Compare(written(b.session)) })
	return here
}

// isComplete reports whether the conversation's port was ended with all that its transcript holds.
func (held holder) isComplete() bool {
	if held.port.Status == timeline.Active || held.session.Subagents != nil {
		return false
	}
	info, err := os.Stat(held.session.Transcript)
	return err == nil && info.Size() == held.session.Offset
}

// readOn reads so much of what a transcript has gained. One that cannot be read gains nothing.
func (r *recorder) readOn(ctx context.Context, session timeline.Session, how extent) *reading {
	read := newReading(session)
	host, known := hosts.Named(session.Host)
	if !known || session.Transcript == "" || how == unread {
		return read
	}
	if err := r.transcriptReader().read(ctx, host, read, how); err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			r.Warn("a transcript is passed over: %v", err)
		}
		return newReading(session)
	}
	return read
}
