package capture

import (
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/client"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/cache/memo"
	"github.com/stateport/stateport/timeline"
)

const (
	// longestSilence is how long a turn may write nothing and still be under way. A client can outlive its turn.
	longestSilence = time.Hour
	// presenceTime is how long a presence is kept after it last changed.
	presenceTime = 30 * 24 * time.Hour
)

// presence is what hooks have seen of a conversation that its port does not hold.
// It is kept in the cache: without it, less is known and nothing is lost.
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
	return memo.Shelf[presence]{Store: r.Store(), Name: "presence"}
}

func (r *recorder) presence(host, id string) (seen presence, known bool) {
	return r.presences().Load(fingerprint(host, id))
}

// note changes this conversation's presence.
func (c *Conversation) note(change func(*presence)) {
	seen, known := c.presence(c.host.Name(), c.event.Session)
	before := seen
	if !known {
		seen.Since = c.Now()
		c.presences().Expire(seen.Since.Add(-presenceTime))
	}
	change(&seen)
	if seen != before {
		_ = c.presences().Save(fingerprint(c.host.Name(), c.event.Session), seen) // see presence
	}
}

// stillRuns reports whether a conversation's client is known to be there to finish its turn.
func (r *recorder) stillRuns(session timeline.Session) bool {
	seen, _ := r.presence(session.Host, session.ID)
	return seen.Client.Runs() && r.Now().Sub(written(session)) < longestSilence
}

// written returns when a conversation's transcript last changed.
func written(session timeline.Session) time.Time {
	host, _ := hosts.Named(session.Host)
	return agent.Written(host, session.Transcript)
}
