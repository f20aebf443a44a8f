package project

import (
	"slices"
	"time"

	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/internal/snapshot"
)

// commitsCounted is how far back the record is compared with the commits.
const commitsCounted = 100

// lag is how far the commits have gone since anything was recorded.
type lag struct {
	commits int
	span    time.Duration
}

func (l lag) matters() bool { return l.commits >= 5 || l.commits >= 3 && l.span >= 24*time.Hour }

// lag counts those of the commits, which are newest first, that came after the last event.
func (p *project) lag(commits []git.Commit) (l lag) {
	events := p.history.Events()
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
			l.commits, l.span = l.commits+1, max(l.span, c.Time.Sub(last.CreatedAt))
		}
	}
	return l
}
