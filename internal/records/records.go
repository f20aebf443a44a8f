// Package records adds and changes goals, tasks, rules, risks, questions and maps.
// It checks the values that someone gives, and hands the resulting event to the engine.
//
// Start with [Add] and [Set]. [Import] brings in another tool's records.
package records

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// Outcome is what Add or Set did.
type Outcome struct {
	// Subject opened the record, or the port, or is the mark or check that was retired.
	Subject *timeline.Event
	// Event was recorded. It is nil if everything was as asked already.
	Event *timeline.Event
	// Guidance is the project's line for the status that a task has just taken.
	Guidance string
	// Commit is the hash of the commit that was made.
	Commit string
}

// editor carries out one Add or Set.
type editor struct {
	*engine.Engine
	// to is where the event goes, and state what it is checked against.
	to    engine.Destination
	state *timeline.State
}

func (e *editor) guidance(t timeline.Type, status timeline.Status) string {
	if t != timeline.Task {
		return ""
	}
	return e.Config().Guidance[string(status)]
}
