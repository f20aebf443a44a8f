package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// addCommits gives each thread the user's commits since a time that hold its work.
func addCommits(ctx context.Context, e *engine.Engine, threads []ThreadWork, since time.Time) {
	const longestLog = 1000
	repo := e.Repo
	if repo == nil || len(threads) == 0 {
		return
	}
	email, _ := repo.Output(ctx, "config", "user.email") // without one, any commit may be the user's
	logs := map[string][]git.Commit{}
	logOf := func(branch string) []git.Commit {
		if _, known := logs[branch]; !known {
			log, err := repo.Log(ctx, cmp.Or(branch, "HEAD"), longestLog)
			if err != nil { // the branch was merged and deleted
				log, _ = repo.Log(ctx, "HEAD", longestLog)
			}
			slices.Reverse(log)
			logs[branch] = log
		}
		return logs[branch]
	}
	for i := range threads {
		s := &threads[i]
		own := commitsOf(s.events, logOf(s.lastBranch()))
		if own == nil && s.State != timeline.Chat {
			if branch := s.nextBranch(ctx, repo); branch != "" {
				own = commitsOf(s.events, logOf(branch))
			}
		}
		for _, c := range own {
			if !c.Time.Before(since.Truncate(time.Second)) && (email == "" || strings.EqualFold(c.Email, email)) {
				s.Commits = append(s.Commits, Commit{Hash: c.Hash, Subject: e.Redact(c.Subject)})
			}
		}
	}
}

// lastBranch returns the branch that the work ended on, which the agent may have made itself.
func (s ThreadWork) lastBranch() string {
	for _, e := range slices.Backward(s.events) {
		if e.Snapshot != nil && e.Snapshot.Branch != "" && e.Type != timeline.Closed && e.Type != timeline.Handoff {
			return e.Snapshot.Branch
		}
	}
	return s.Branch
}

// nextBranch returns the branch on which the first commit after the work was made in its worktree, or "".
// Edits that are not committed go along when the user changes branch.
func (s ThreadWork) nextBranch(ctx context.Context, repo *git.Repo) (branch string) {
	if repo = repo.Sibling(s.Worktree); repo == nil {
		return ""
	}
	since := fmt.Sprint("--since=@", s.UpdatedAt.Unix())
	moves, _ := repo.Output(ctx, "log", "--walk-reflogs", since, "--no-show-signature", "--format=%gs", "HEAD", "--") // there may be no log
	for _, move := range slices.Backward(strings.Split(moves, "\n")) {
		if strings.HasPrefix(move, "checkout: moving from ") {
			branch = move[strings.LastIndexByte(move, ' ')+1:]
		} else if branch != "" && strings.HasPrefix(move, "commit") {
			return branch
		}
	}
	return ""
}

// commitsOf returns, of a log that is oldest first, the first commit to change each file after
// the work edited it, and those that were made while it ran a command to commit.
func commitsOf(events []*timeline.Event, log []git.Commit) (own []git.Commit) {
	const commitTime = 2 * time.Minute // which its hooks may take
	places, changing := map[string]int{}, map[string][]int{}
	for i, c := range log {
		places[c.Hash] = i + 1
		for _, file := range c.Files {
			changing[file] = append(changing[file], i)
		}
	}
	found, from := map[int]bool{}, 0 // commits before from were there already, whatever their times
	var previous time.Time
	for _, e := range events {
		at := e.CreatedAt.Truncate(time.Second)
		if e.Type == timeline.Edit || e.Type == timeline.Closed && e.Claim != timeline.Inferred {
			if e.Type == timeline.Closed { // work by hand shows only in what had changed by its end
				at, from = events[0].CreatedAt.Truncate(time.Second), firstPlace(events, places)
			}
			for _, file := range e.Files {
				if n := slices.IndexFunc(changing[file], func(i int) bool { return i >= from && !log[i].Time.Before(at) }); n >= 0 {
					found[changing[file][n]] = true
				}
			}
		}
		if e.Command != nil && !e.Command.Failing() && strings.Contains(e.Command.Line, "git commit") {
			n := slices.IndexFunc(log[from:], func(c git.Commit) bool { return !c.Time.Before(previous) })
			if n >= 0 && log[from+n].Time.Sub(at).Abs() < commitTime {
				found[from+n] = true
			}
		}
		if e.Snapshot != nil {
			from = max(from, places[e.Snapshot.Head])
		}
		previous = at
	}
	for i, c := range log {
		if found[i] {
			own = append(own, c)
		}
	}
	return own
}

func firstPlace(events []*timeline.Event, places map[string]int) int {
	if first := events[0].Snapshot; first != nil {
		return places[first.Head]
	}
	return 0
}
