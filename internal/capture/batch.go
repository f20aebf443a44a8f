package capture

import (
	"maps"
	"slices"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// batch holds the readings of several conversations, in the order that they are recorded.
type batch []*reading

// addition puts the sessions that have new events last, where a capsule looks for the transcript.
func (all batch) addition(held []timeline.Session) (add port.Addition) {
	var spoke []timeline.Session
	for _, read := range all {
		if events, session := read.reconcile(held); len(events) > 0 {
			add.Events, spoke = append(add.Events, events...), append(spoke, session)
		} else {
			add.Sessions = append(add.Sessions, session)
		}
	}
	add.Sessions = append(add.Sessions, spoke...)
	return add
}

// moved reports whether any transcript has grown.
func (all batch) moved() bool { return slices.ContainsFunc(all, (*reading).moved) }

func (read *reading) moved() bool {
	return read.offset != read.from.Offset || !maps.Equal(read.subagents, read.from.Subagents)
}

// isWork reports whether an event is worth a port of its own. The last words of
// an agent that has just ended one are not.
func isWork(event *timeline.Event) bool {
	return event.Type == timeline.Prompt || event.Type == timeline.Edit || event.IsCheck()
}
