package capture

import (
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/timeline"
)

// extent is how much of a transcript is taken. What no later line can change is
// settled; the extents differ in what they make of the last turn.
type extent int

const (
	unread    extent = iota
	settled          // nothing of the last turn's end, for the agent that is asking
	completed        // its end, if it has come to one
	underWay         // its plan and last words so far, which are to be shown and not recorded
	whole            // its end in any case: if it has none, it was cut off
)

// take returns the part of a reading's tail that is within the extent.
func (r extent) take(tail []agent.Fact) []agent.Fact {
	open := slices.IndexFunc(tail, isCutOff)
	switch {
	case r == whole, r > settled && open < 0:
		return tail
	case r == underWay:
		tail[open].Ending = ""
		return slices.DeleteFunc(tail, func(fact agent.Fact) bool { return fact.Kind == agent.Ran })
	}
	return nil
}

func isCutOff(fact agent.Fact) bool { return fact.Ending == agent.CutOff }

// extentFromOutside chooses for a request that does not record a conversation of
// its own. running is the extent for one that another agent is still at work on.
func (r *recorder) extentFromOutside(history *timeline.History, running extent) func(timeline.Session) extent {
	caller := r.caller(history)
	return func(session timeline.Session) extent {
		switch {
		case session.Host == r.Author && session.ID == caller:
			return settled
		case r.stillRuns(session):
			return running
		}
		return whole
	}
}
