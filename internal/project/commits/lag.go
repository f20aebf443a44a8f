package commits

import (
	"slices"
	"time"

	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// MostCounted is how far back the record is compared with the commits.
const MostCounted = 100

// Lag is how far the commits have gone since anything was recorded.
type Lag struct {
	Commits int
	span    time.Duration
}

// Matters reports whether the record is far enough behind to mislead.
func (l Lag) Matters() bool { return l.Commits >= 5 || l.Commits >= 3 && l.span >= 24*time.Hour }

// LagOf counts those of the commits, which are newest first, that came after the last event.
func LagOf(history *timeline.History, commits []git.Commit) (l Lag) {
	events := history.Events()
	if len(events) == 0 {
		return l
	}
	last := events[len(events)-1]
	for _, c := range commits {
		if last.Snapshot != nil && c.Hash == last.Snapshot.Head || c.Time.Before(last.CreatedAt.Truncate(time.Second)) {
			break
		}
		// A commit of shared ports alone is the record catching up.
		if c.Files == nil || slices.ContainsFunc(c.Files, func(path string) bool { return !snapshot.Within(path, ".stateport") }) {
			l.Commits, l.span = l.Commits+1, max(l.span, c.Time.Sub(last.CreatedAt))
		}
	}
	return l
}
