package relay

import (
	"os"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/cache/memo"
)

// batchSize is how much of a transcript is held in memory at once.
const batchSize = 1 << 20

// watch follows one turn of an agent through its hooks' reports and its transcript.
type watch struct {
	host    agent.Host
	reports memo.Shelf[report]
	key     string
	// since is when the turn began. A resumed conversation also holds what came before.
	since time.Time

	report report
	cursor agent.Cursor
	size   int64
	// declined is the time of the last limit at which the user chose to stay.
	declined time.Time

	// What the agent has done in this turn.
	worked   bool
	commands int
	edited   map[string]bool
}

// limit returns the limit that has stopped the agent, or nil. exited says that its client has given up for good.
func (w *watch) limit(exited bool) *agent.Limit {
	w.update(exited)
	for _, limit := range []*agent.Limit{w.report.Limit, w.cursor.Limit} {
		if limit == nil || limit.At.Before(w.since) || !limit.At.After(w.declined) {
			continue
		}
		// With a reset time it is no short throttle, even if the client keeps trying.
		if limit.Final || !limit.Resets.IsZero() || exited || !w.report.TurnEnded.Before(limit.At) {
			return limit
		}
	}
	return nil
}

// update reads the transcript if its file has grown. A database is read only when a turn ends, or in any case with force.
func (w *watch) update(force bool) {
	if latest, found := w.reports.Load(w.key); found {
		if latest.Transcript != w.report.Transcript {
			w.cursor, w.size = agent.Cursor{}, 0
		}
		w.report, force = latest, force || !latest.TurnEnded.Equal(w.report.TurnEnded)
	}
	if info, err := os.Stat(w.report.Transcript); err == nil && info.Size() != w.size {
		w.size, force = info.Size(), true
	}
	for more := force && w.report.Transcript != ""; more; {
		more = false
		from := w.cursor.Offset
		reading, err := agent.Read(w.host, w.report.Transcript, w.cursor, func(done, _ int64) bool {
			more = done-from > batchSize
			return !more
		})
		if err != nil {
			return // it may not have been written yet
		}
		w.cursor = reading.Cursor
		for _, fact := range reading.Facts {
			w.count(fact)
		}
	}
}

func (w *watch) count(fact agent.Fact) {
	if fact.At.Before(w.since) {
		return
	}
	switch fact.Kind {
	case agent.Ran:
		w.worked = true
		w.commands++
	case agent.Edited:
		w.worked = true
		for _, file := range fact.Files {
			w.edited[agent.Resolve(w.cursor.Session.Dir, file)] = true
		}
	case agent.Reply:
		w.worked = w.worked || fact.Ending == agent.Completed
	}
}
