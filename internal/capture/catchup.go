package capture

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// maxFollowed is how many of a worktree's latest conversations are caught up on.
const maxFollowed = 10

// CatchUp records what the transcripts of recent ports have gained. It warns and never fails.
func (r *recorder) CatchUp(ctx context.Context) {
	history, err := r.History()
	if err != nil {
		return // the request itself is about to say so
	}
	sessions := r.followed(history)
	if err := r.recordBatch(ctx, history, r.gather(ctx, sessions, r.extentFromOutside(sessions, completed))); err != nil {
		r.Warn("what the transcripts have gained was not recorded: %v", err)
	}
}

// recordBatch adds to the active port, or else makes a paused child of the latest.
func (r *recorder) recordBatch(ctx context.Context, history *timeline.History, all batch) error {
	add := all.addition(nil)
	switch active := r.ActivePort(history); {
	case active != nil && (len(add.Events) > 0 || all.moved()):
		return r.appendBatch(ctx, all)
	case active == nil && slices.ContainsFunc(add.Events, isWork):
		_, err := r.writePaused(ctx, history.Latest(r.Worktree(), r.Branch()), r.Branch(), all)
		return err
	}
	r.keepCursors(all, false)
	return nil
}

// appendBatch adds to the active port, and reads none of its events.
func (r *recorder) appendBatch(ctx context.Context, all batch) error {
	return r.Write(ctx, nil, func(w *port.Writer) error {
		p, err := w.Active(r.Worktree())
		if p == nil {
			return errors.Join(engine.ErrNoActivePort, err)
		}
		if err := w.Append(p.ID, all.addition(p.Sessions)); err != nil {
			return err
		}
		r.keepCursors(all, true)
		return nil
	})
}

// WithUnrecorded returns the history with the events that CatchUp would record, and what
// running turns have said so far. They are shown in the latest port, since a child
// has no id until it is written.
func (r *recorder) WithUnrecorded(ctx context.Context, history *timeline.History) *timeline.History {
	sessions := r.followed(history)
	add := r.gather(ctx, sessions, r.extentFromOutside(sessions, underWay)).addition(nil)
	if len(add.Events) == 0 || r.ActivePort(history) == nil && !slices.ContainsFunc(add.Events, isWork) {
		return history
	}
	longer := *history.Latest(r.Worktree(), r.Branch())
	longer.Events, longer.Sessions = slices.Clip(longer.Events), add.Sessions
	for _, event := range add.Events {
		event.EventID = timeline.EventID(timeline.EventNumber(longer.Last().EventID) + 1)
		event.UID = uidAt(event.CreatedAt, event.Source)
		longer.Events = append(longer.Events, event)
	}
	return timeline.NewHistory(append([]*timeline.Port{&longer}, history.Ports()...))
}

// uidAt returns a ULID of that time which depends on nothing else but the seed.
func uidAt(at time.Time, seed string) string {
	return ulid.MustNew(ulid.Timestamp(at), strings.NewReader(fingerprint(seed))).String()
}

// followed returns the latest sessions that were last read in this worktree, oldest first.
func (r *recorder) followed(history *timeline.History) (sessions []timeline.Session) {
	holders := holders(history)
	for _, p := range history.Ports() {
		for _, session := range slices.Backward(p.Sessions) {
			if len(sessions) < maxFollowed && p.Worktree == r.Worktree() && holders[sessionKey{session.Host, session.ID}].port == p {
				sessions = append(sessions, session)
			}
		}
	}
	slices.Reverse(sessions)
	return sessions
}

type sessionKey struct{ host, id string }

// holder is the port in which a session was last read, and the session as it stands there.
type holder struct {
	port    *timeline.Port
	session timeline.Session
}

func holders(history *timeline.History) map[sessionKey]holder {
	all := map[sessionKey]holder{}
	for _, p := range history.Ports() {
		for _, session := range p.Sessions {
			key := sessionKey{session.Host, session.ID}
			if other, known := all[key]; !known || session.Revision > other.session.Revision {
				all[key] = holder{p, session}
			}
		}
	}
	return all
}

// gather returns a reading for each session, the one that last moved at the end. A
// transcript that cannot be read batch nothing.
func (r *recorder) gather(ctx context.Context, sessions []timeline.Session, how func(timeline.Session) extent) batch {
	reader := r.transcriptReader()
	all := make(batch, len(sessions))
	for i, session := range sessions {
		all[i] = newReading(session)
		host, known := hosts.Named(session.Host)
		if !known || session.Transcript == "" || how(session) == unread {
			continue
		}
		if err := reader.read(ctx, host, all[i], how(session)); err != nil {
			if all[i] = newReading(session); !errors.Is(err, fs.ErrNotExist) {
				r.Warn("a transcript is passed over: %v", err)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *reading) int { return a.about.Updated.Compare(b.about.Updated) })
	return all
}
