package engine

import (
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
	threads := history.Threads(e.Now())
	var pending []string
	for i := range threads {
		t := &threads[i]
		if t.Aside || !t.IsOpen() {
			continue
		}
		t.ClientRuns, t.MayRun = e.conversations.Clients(*t)
		if t.State == timeline.Running && !t.ClientRuns && !t.MayRun {
			t.State = timeline.Resting
		}
		if mayBeCommitted(*t) && e.hasCodeOf(t.Port) {
			pending = append(pending, t.Pending...)
		}
	}
	uncommitted := e.uncommitted(pending)
	for i := range threads {
		switch t := &threads[i]; {
		case !t.IsOpen():
		case e.isRemoved(t.Port) || e.branches().Merged(t.Port):
			t.State = timeline.Finished
		case !mayBeCommitted(*t):
		case e.hasCodeOf(t.Port) && !slices.ContainsFunc(t.Pending, uncommitted), !e.hasCodeOf(t.Port) && t.HeadMoved():
			t.State = timeline.Committed
		}
	}
	return threads
}

// mayBeCommitted is false for a port that someone started, which is open until someone ends it.
func mayBeCommitted(t timeline.Thread) bool {
	return t.Port.Automatic && t.Edited != nil && (t.State == timeline.Resting || t.State == timeline.AwaitsAnswer)
}

func (e *Engine) hasCodeOf(p *timeline.Port) bool {
	return e.repo != nil && p.Worktree == e.Worktree() && p.Branch == e.Branch()
}

// uncommitted returns a test for those paths. If git cannot say, they are all uncommitted.
func (e *Engine) uncommitted(paths []string) func(path string) bool {
	if e.changed == nil || !e.opts.KeepReading {
		e.changed = map[string]bool{}
	}
	unasked := slices.DeleteFunc(paths, func(path string) bool { _, asked := e.changed[path]; return asked })
	if len(unasked) > 0 {
		status, err := e.repo.Status(context.Background(), git.Only(slices.Compact(slices.Sorted(slices.Values(unasked))))...)
		found := status.Paths()
		for _, path := range unasked {
			e.changed[path] = err != nil || found[path]
		}
	}
	return func(path string) bool { return e.changed[path] }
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
		if dir := e.WorktreeDir(t.Port); t.Port.Worktree != e.Worktree() && dir != "" {
			if relative, err := filepath.Rel(e.opts.Dir, dir); err == nil {
				dir = filepath.ToSlash(relative)
			}
			listed.Dir, program = dir, append(program, "-C", dir)
		} else if t.Port.Worktree == e.Worktree() && !t.Aside {
			listed.TakeUp = shell.Quote([]string{"stateport", "continue", t.Port.ID, "--start"})
		}
		listed.Command = shell.Quote(append(program, "capsule", t.Port.ID))
		open = append(open, listed)
	}
	return open
}

// WorktreeDir returns the top folder of the worktree that a port was opened in, or "" if there is none such here.
func (e *Engine) WorktreeDir(p *timeline.Port) string {
	if e.repo == nil || p.Worktree == e.Worktree() {
		return e.store.Root()
	}
	if repo := e.repo.Sibling(p.Worktree); repo != nil {
		return repo.Root
	}
	return ""
}

// isRemoved reports whether a port's worktree is gone.
func (e *Engine) isRemoved(p *timeline.Port) bool {
	return e.WorktreeDir(p) == "" && !p.IsOnOtherMachine()
}

// IsOver reports whether a port's work has been merged and has not gone on since, or its worktree removed.
func (e *Engine) IsOver(p *timeline.Port) bool { return e.isRemoved(p) || e.branches().Merged(p) }

// branches keeps git's answers for as long as a reading is kept.
func (e *Engine) branches() *evidence.Branches {
	if e.keptBranches == nil || !e.opts.KeepReading {
		e.keptBranches = e.Code().Branches(context.Background())
	}
	return e.keptBranches
}
