package capture

import (
	"slices"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/client"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/memo"
	"github.com/stateport/stateport/timeline"
)

const (
	// callerWroteWithin is how lately an agent that calls Stateport must have written to a transcript for it to be its own.
	callerWroteWithin = 2 * time.Minute
	// longestSilence is how long a turn may write nothing and still be under way. A client can outlive its turn.
	longestSilence = time.Hour
)

// extent is how much of a transcript is taken. What no later line can change is
// settled; the reaches differ in what they make of the last turn.
type extent int

const (
	unread    extent = iota
	settled          // nothing of the last turn's end, for the agent that is asking
	completed        // its end, if it has come to one
	underWay         // its plan and last words so far, which are to be shown and not recorded
	whole            // its end in any case: if it has none, it was cut off
)

// take returns the part of a reading's tail that is within extent.
func (r extent) take(tail []agent.Fact) []agent.Fact {
	open := slices.IndexFunc(tail, func(fact agent.Fact) bool { return fact.Ending == agent.CutOff })
	switch {
	case r == whole, r > settled && open < 0:
		return tail
	case r == underWay:
		tail[open].Ending = ""
		return slices.DeleteFunc(tail, func(fact agent.Fact) bool { return fact.Kind == agent.Ran })
	}
	return nil
}

// extentFromOutside chooses for a request that does not record a conversation of
// its own. running is the extent for one that another agent is still at work on.
func (r *recorder) extentFromOutside(sessions []timeline.Session, running extent) func(timeline.Session) extent {
	caller := r.callerAmong(sessions)
	return func(session timeline.Session) extent {
		switch {
		case session.Host == r.Author() && session.ID == caller:
			return settled
		case r.stillRuns(session):
			return running
		}
		return whole
	}
}

// callerAmong returns the id of the conversation whose agent is asking. Only a hook is told it.
func (r *recorder) callerAmong(sessions []timeline.Session) string {
	if r.Conversation() != "" {
		return r.Conversation()
	}
	for _, session := range slices.Backward(sessions) {
		if session.Host == r.Author() && r.wroteWithin(session, callerWroteWithin) {
			return session.ID
		}
	}
	return ""
}

func (r *recorder) wroteWithin(session timeline.Session, span time.Duration) bool {
	host, _ := hosts.Named(session.Host)
	return r.Now().Sub(agent.Written(host, session.Transcript)) < span
}

// stillRuns reports whether a conversation's client is known to be there to finish its turn.
func (r *recorder) stillRuns(session timeline.Session) bool {
	process, _ := r.clients().Load(fingerprint(session.Host, session.ID))
	return process.Runs() && r.wroteWithin(session, longestSilence)
}

// noteClient remembers which process has the conversation's present turn.
func (c *Conversation) noteClient() {
	shelf, key := c.clients(), fingerprint(c.host.Name(), c.event.Session)
	known, _ := shelf.Load(key)
	if process := client.Calling(c.host.Program()); process != known {
		shelf.Expire(c.Now().AddDate(0, 0, -7))
		_ = shelf.Save(key, process) // without it, an open turn is taken for one that was cut off
	}
}

func (r *recorder) clients() memo.Shelf[client.Process] {
	return memo.Shelf[client.Process]{Store: r.Store(), Name: "clients"}
}
