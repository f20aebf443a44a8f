package capture

import (
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/client"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/cache/memo"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

const (
	// longestSilence is how long a turn may write nothing and still be under way, unless it awaits a tool. A client can outlive its turn.
	longestSilence = time.Hour
	// presenceTime is how long a presence is kept after it last changed.
	presenceTime = 30 * 24 * time.Hour
)

// presence is what hooks have seen of a conversation that its port does not hold.
// Nothing could work it out again, so it is not kept in the cache.
type presence struct {
	// Since is when a hook first heard of the conversation.
	Since time.Time `json:"since"`
	// Client is the process that sent its last prompt, if that could be seen.
	Client client.Process `json:"client"`
	// BriefedOn is the port whose capsule it was given.
	BriefedOn string `json:"briefed_on,omitempty"`
	// Continues is the work that it is known to go on with: it was launched on it, or is a fork of it.
	Continues *timeline.Parent `json:"continues,omitempty"`
}

func (r *recorder) presences() memo.Shelf[presence] {
	return memo.Shelf[presence]{Store: r.Store, Area: port.Running, Name: "presence"}
}

func (r *recorder) presence(host, id string) (seen presence, known bool) {
	return r.presences().Load(fingerprint(host, id))
}

// note changes a conversation's presence.
func (r *recorder) note(session timeline.Session, change func(*presence)) {
	seen, known := r.presence(session.Host, session.ID)
	before := seen
	if !known {
		seen.Since = r.Now()
		r.presences().Expire(seen.Since.Add(-presenceTime))
	}
	change(&seen)
	if seen != before {
		_ = r.presences().Save(fingerprint(session.Host, session.ID), seen) // without it less is known, and no event is lost
	}
}

// stillRuns reports whether a conversation's client is known to be there to finish its turn.
func (r *recorder) stillRuns(session timeline.Session) bool {
	seen, _ := r.presence(session.Host, session.ID)
	return seen.Client.Runs() && (r.Now().Sub(written(session)) < longestSilence || r.awaitsTool(session))
}

// awaitsTool reports whether a transcript ends in a call with no result, which may run, or wait for approval, for any time.
func (r *recorder) awaitsTool(session timeline.Session) bool {
	host, known := hosts.Named(session.Host)
	if !known {
		return false
	}
	cursor, _ := r.cursors().Load(session.Transcript) // without one it is read from its start
	read, err := agent.Read(host, session.Transcript, cursor, nil)
	return err == nil && len(read.Cursor.Calls) > 0
}

// written returns when a conversation's transcript last changed.
func written(session timeline.Session) time.Time {
	host, _ := hosts.Named(session.Host)
	return agent.Written(host, session.Transcript)
}
