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

// Thread is a piece of open work, with what is known of its agent.
type Thread struct {
	timeline.Thread
	// Running says that the client of one of its conversations is still there.
	// MayRun says that it has just been at work, and its client cannot be seen.
	Running, MayRun bool
}

// Threads returns the threads that someone may want to take up, most recently
// active first. A chat is one only while nothing has happened since, and
// committed work only while its agent is still there.
func (e *Engine) Threads(history *timeline.History) []capsule.Thread {
	return e.ThreadsBut(history, nil, nil)
}

// ThreadsBut is Threads without the one in a port. The current code saves asking git again. Either may be nil.
func (e *Engine) ThreadsBut(history *timeline.History, own *timeline.Port, current *evidence.Version) []capsule.Thread {
	var threads []Thread
	for i, t := range e.conversations.Threads(history) {
		over := t.Chat && i > 0 || t.Committed && t.isLeftAlone()
		if !over && (own == nil || t.Port.ID != own.ID) {
			threads = append(threads, t)
		}
	}
	open := []capsule.Thread{}
	for _, t := range e.withoutCommitted(threads, current) {
		listed := capsule.Thread{
			PortID: t.Port.ID, Title: t.Title, Agent: t.Last.Author, At: t.Last.CreatedAt,
			Running: t.Running, Branch: t.Port.Branch,
		}
		if t.Stopped != nil {
			listed.Stopped = t.Stopped.Text
		}
		command := []string{"stateport", "capsule", t.Port.ID}
		if t.Port.Worktree != e.Worktree() {
			listed.Dir = e.WorktreeDir(t.Port)
			if relative, err := filepath.Rel(e.opts.Dir, listed.Dir); err == nil {
				listed.Dir = filepath.ToSlash(relative)
			}
			command = slices.Insert(command, 1, "-C", listed.Dir)
		}
		listed.Command = shell.Quote(command)
		open = append(open, listed)
	}
	return open
}

// isLeftAlone reports whether nobody will end the thread: a conversation opened it, and that has gone.
func (t Thread) isLeftAlone() bool { return t.Port.Automatic && !t.Running }

// withoutCommitted drops the threads whose edits were committed after their last
// turn, which no event shows. If git cannot say, they all stay.
func (e *Engine) withoutCommitted(threads []Thread, current *evidence.Version) []Thread {
	mayBeCommitted := func(t Thread) bool {
		return t.isLeftAlone() && len(t.Edited) > 0 && t.Port.Worktree == e.Worktree() && t.Port.Branch == e.Branch()
	}
	var edited []string
	for _, t := range threads {
		if mayBeCommitted(t) {
			edited = append(edited, t.Edited...)
		}
	}
	if e.repo == nil || edited == nil {
		return threads
	}
	uncommitted := map[string]bool{}
	if current != nil && current.Tree() != "" {
		for _, path := range current.Uncommitted() {
			uncommitted[path] = true
		}
	} else {
		status, err := e.repo.Status(context.Background(), git.Only(edited)...)
		if err != nil {
			return threads
		}
		uncommitted = status.Paths()
	}
	return slices.DeleteFunc(threads, func(t Thread) bool {
		return mayBeCommitted(t) && !slices.ContainsFunc(t.Edited, func(file string) bool { return uncommitted[file] })
	})
}

// WorktreeDir returns the top folder of the worktree that a port was opened in, or "" if that has been removed.
func (e *Engine) WorktreeDir(p *timeline.Port) string {
	if e.repo == nil || p.Worktree == e.Worktree() {
		return e.store.Root()
	}
	if repo := e.repo.Sibling(p.Worktree); repo != nil {
		return repo.Root
	}
	return ""
}

// IsMerged reports whether a port's work has been merged and has not gone on since.
func (e *Engine) IsMerged(p *timeline.Port) bool {
	return e.branches().Merged(p)
}

// branches keeps git's answers for as long as the index is kept.
func (e *Engine) branches() *evidence.Branches {
	if e.keptBranches == nil || !e.opts.KeepIndex {
		e.keptBranches = e.Code().Branches(context.Background())
	}
	return e.keptBranches
}

// IsOver reports whether a port's work has been merged, or its worktree removed.
func (e *Engine) IsOver(p *timeline.Port) bool { return e.WorktreeDir(p) == "" || e.IsMerged(p) }
