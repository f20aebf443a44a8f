package merge

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
)

// Reflog is git's record of where a ref has pointed, newest first. It is empty if git keeps none.
type Reflog []reflogEntry

type reflogEntry struct {
	commit, action string
	time           time.Time
}

// ReadReflog reads the newest entries for a full ref name, or for HEAD.
func ReadReflog(ctx context.Context, repo *git.Repo, ref string) (reflog Reflog) {
	out, _ := repo.Output(ctx, "log", "--walk-reflogs", "--max-count=5000", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", ref, "--") // there may be none
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			date := strings.TrimSuffix(fields[1][strings.LastIndexByte(fields[1], '{')+1:], "}")
			reflog = append(reflog, reflogEntry{commit: fields[0], action: fields[2], time: unixTime(date)})
		}
	}
	return reflog
}

// Reached returns when the ref first pointed at a commit, or the zero time.
func (r Reflog) Reached(commit string) (first time.Time) {
	for _, entry := range r {
		if entry.commit == commit {
			first = entry.time
		}
	}
	return first
}

// Log is what a reflog shows of one branch.
type Log struct {
	// Tip is the last commit that the branch was seen at, and empty if it was never seen.
	Tip string
	// LastMade is the newest commit that was made on the branch, if any was.
	LastMade string
	// Visited holds every commit that it has been at.
	Visited map[string]bool
}

// Of follows a branch through the reflog. current is the branch that the newest
// entry is about: for HEAD's reflog, the one that is checked out. That reflog
// still shows a branch that has been deleted.
func (r Reflog) Of(branch, current string) Log {
	log := Log{Visited: map[string]bool{}}
	rebased := ""
	for _, entry := range r {
		verb, detail, _ := strings.Cut(entry.action, ": ")
		if current == branch {
			log.Tip, log.Visited[entry.commit] = cmp.Or(log.Tip, entry.commit), true
			switch word, _, _ := strings.Cut(verb, " "); {
			case strings.HasSuffix(verb, "(finish)"):
				rebased = cmp.Or(rebased, entry.commit)
			case word == "commit" || word == "cherry-pick" || word == "revert" || word == "am":
				log.LastMade = cmp.Or(log.LastMade, rebased, entry.commit)
			}
		}
		if move, ok := strings.CutPrefix(detail, "moving from "); ok && verb == "checkout" {
			current, _, _ = strings.Cut(move, " ")
		}
	}
	return log
}
