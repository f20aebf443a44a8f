package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// Threads is the one place where a thread gets its state. It returns those of
// [timeline.History.Threads], after asking git and looking for their clients.
// The History should have what is Unrecorded, or a limit that no hook reported is missed.
func (e *Engine) Threads(history *timeline.History) []timeline.Thread {
	if e.statuses == nil || !e.opts.KeepReading {
		e.statuses = map[string]worktreeStatus{}
	}
	threads := history.Threads(e.Now())
	pending := map[string][]string{}
	for i := range threads {
		t := &threads[i]
		if t.Aside || !t.IsOpen() {
			continue
		}
		t.ClientRuns, t.MayRun = e.Conversations.Clients(*t)
		if t.State == timeline.Running && !t.ClientRuns && !t.MayRun {
			t.State = timeline.Resting
		}
		if mayBeCommitted(*t) && e.isCheckedOut(t.Port) {
			pending[t.Port.Worktree] = append(pending[t.Port.Worktree], t.Pending...)
		}
	}
	for worktree, paths := range pending {
		e.askStatus(worktree, paths)
	}
	for i := range threads {
		switch t := &threads[i]; {
		case !t.IsOpen():
		case e.isRemoved(t.Port):
			t.State = timeline.Finished
		case mayBeCommitted(*t):
			t.State = e.stateOfEdits(*t)
		}
		if t := &threads[i]; t.IsOpen() && e.branches().Merged(t.Port) {
			t.State = timeline.Finished
		}
	}
	return threads
}

// mayBeCommitted is false for a port that someone started, which is open until someone ends it.
func mayBeCommitted(t timeline.Thread) bool {
	return t.Old || t.Port.Automatic && t.Edited != nil && (t.State == timeline.Resting || t.State == timeline.AwaitsAnswer)
}

// stateOfEdits returns a thread's state, given what has become of its edits.
func (e *Engine) stateOfEdits(t timeline.Thread) timeline.ThreadState {
	switch checkedOut := e.isCheckedOut(t.Port); {
	case !checkedOut && t.Old:
		return timeline.Finished
	case !checkedOut && (t.HeadMoved() || t.Port.Activity.RanCommit):
		return timeline.Committed
	case !checkedOut:
		return t.State
	}
	status := e.statuses[t.Port.Worktree]
	switch {
	case slices.ContainsFunc(t.Pending, func(path string) bool { return status.uncommitted[path] }):
		return t.State
	case !t.WasEditedOn(status.head) || t.WasEditedOn("") || t.Port.Activity.RanCommit: // the second is for an unknown commit
		return timeline.Committed
	case t.Undone || t.Old:
		return timeline.Finished
	}
	return t.State // with no commit since, its edits were stashed or discarded, or are in another worktree
}

// isCheckedOut reports whether a port's worktree still has the port's branch.
func (e *Engine) isCheckedOut(p *timeline.Port) bool {
	if e.Repo == nil || p.Worktree == e.Worktree {
		return e.Repo != nil && p.Branch == e.Branch()
	}
	repo := e.Repo.Sibling(p.Worktree)
	return repo != nil && repo.Branch() == p.Branch
}

// worktreeStatus is what git has said of a worktree: its commit, and whether each path that it was asked about is uncommitted.
type worktreeStatus struct {
	head        string
	uncommitted map[string]bool
}

// askStatus asks git about those paths of a worktree, unless it has done. If git cannot say, they are all uncommitted.
func (e *Engine) askStatus(worktree string, paths []string) {
	known, asked := e.statuses[worktree]
	if asked && !slices.ContainsFunc(paths, func(path string) bool { _, has := known.uncommitted[path]; return !has }) {
		return
	}
	repo := e.Repo
	if worktree != e.Worktree {
		repo = cmp.Or(repo.Sibling(worktree), repo)
	}
	paths = slices.Compact(slices.Sorted(slices.Values(append(paths, ".gitignore")))) // with none, git would look at all
	status, err := repo.Status(context.Background(), git.Only(paths)...)
	known, found := worktreeStatus{status.Head, map[string]bool{}}, status.Paths()
	for _, path := range paths {
		known.uncommitted[path] = err != nil || found[path]
	}
	e.statuses[worktree] = known
}

// Listed returns the open ones among the threads, as front ends show them.
func Listed(e *Engine, threads []timeline.Thread) []capsule.Thread {
	open := []capsule.Thread{}
	for _, t := range threads {
		if !t.IsOpen() {
			continue
		}
		listed := capsule.Thread{
			PortID: t.Port.ID, Title: t.Title, State: t.State, Agent: t.Agent, At: t.At, Question: t.Question, Next: t.Next,
			Running: t.ClientRuns, Branch: t.Port.Branch, Aside: t.Aside,
		}
		if t.Stopped != nil {
			listed.Stopped = t.Stopped.Text
		}
		program := []string{"stateport"}
		if dir := e.Code.WorktreeDir(t.Port); t.Port.Worktree != e.Worktree && dir != "" {
			if relative, err := filepath.Rel(e.opts.Dir, dir); err == nil {
				dir = filepath.ToSlash(relative)
			}
			listed.Dir, program = dir, append(program, "-C", dir)
		} else if t.Port.Worktree == e.Worktree && !t.Aside {
			listed.TakeUp = shell.Quote([]string{"stateport", "continue", t.Port.ID, "--start"})
		}
		listed.Command = shell.Quote(append(program, "capsule", t.Port.ID))
		open = append(open, listed)
	}
	return open
}

// isRemoved reports whether a port's worktree is gone.
func (e *Engine) isRemoved(p *timeline.Port) bool {
	return e.Code.WorktreeDir(p) == "" && !p.IsOnOtherMachine()
}

// IsOver reports whether a port's work has been merged and has not gone on since, or its worktree removed.
func (e *Engine) IsOver(p *timeline.Port) bool { return e.isRemoved(p) || e.branches().Merged(p) }

// branches keeps git's answers for as long as a reading is kept.
func (e *Engine) branches() *evidence.Branches {
	if e.keptBranches == nil || !e.opts.KeepReading {
		e.keptBranches = e.Code.Branches(context.Background())
	}
	return e.keptBranches
}
