package evidence

import (
	"context"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Look is the code at one moment, to judge the record against.
type Look struct {
	// trees is nil without git, and tree empty if the code could not be read.
	trees  *snapshot.Trees
	tree   string
	status git.Status
	frozen bool

	capture *snapshot.Capture
	repo    *git.Repo
	store   *port.Store
	// What git has been asked already.
	diffs   map[string][]snapshot.Difference
	ignored map[string]bool
	email   *string
}

// Look reads the working copy as it is now, and stores nothing. The Look is
// usable even with an error, which says why its checks will be unknown.
func (c *Code) Look(ctx context.Context) (*Look, error) {
	look := &Look{repo: c.repo, store: c.store, ignored: map[string]bool{}, diffs: map[string][]snapshot.Difference{}}
	seen, err := c.Peek(ctx)
	if seen != nil {
		look.capture, look.trees, look.tree, look.status = seen, seen.Trees, seen.Tree, seen.Status
	}
	return look, err
}

// LookBack returns the code as it was at a snapshot, which may be nil.
func (c *Code) LookBack(at *timeline.Snapshot) *Look {
	look := &Look{frozen: true, repo: c.repo, ignored: map[string]bool{}, diffs: map[string][]snapshot.Difference{}}
	if at != nil {
		look.trees, look.tree, look.status = c.Trees(), at.Tree, git.Status{Head: at.Head, Branch: at.Branch}
	}
	return look
}

// Close removes what Look needed.
func (l *Look) Close() { l.capture.Close() }

// Tree returns the id of the code, or "" if it could not be read.
func (l *Look) Tree() string { return l.tree }

// Uncommitted returns the paths that differ from HEAD.
func (l *Look) Uncommitted() (paths []string) {
	for _, change := range l.status.Changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// Present sets a state against the code.
func (l *Look) Present(ctx context.Context, state *timeline.State, now time.Time) capsule.Present {
	present := capsule.Present{Time: now, Frozen: l.frozen, Git: l.trees != nil, Branch: l.status.Branch, Checks: []capsule.Check{}}
	for _, e := range state.Checks {
		present.Checks = append(present.Checks, l.Judge(ctx, state, e))
	}
	if l.trees == nil {
		return present
	}
	if !l.frozen {
		branches := newBranches(ctx, l.trees, l.store)
		branches.describe(ctx, state, &present)
		l.drift(ctx, state, branches, &present)
	}
	present.Moved = l.moved(ctx, state, present)
	return present
}

// Since lists what differs between an earlier tree or commit and the code. It
// reports false if that cannot be told.
func (l *Look) Since(ctx context.Context, tree string) ([]snapshot.Difference, bool) {
	if tree == "" || l.tree == "" {
		return nil, false
	}
	if differences, done := l.diffs[tree]; done || tree == l.tree {
		return differences, true
	}
	if l.trees == nil {
		return nil, false
	}
	differences, err := l.trees.Diff(ctx, tree, l.tree)
	if err == nil {
		l.diffs[tree] = differences
	}
	return differences, err == nil
}
