package evidence

import (
	"context"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// Version is the code at one moment, to judge the record against.
type Version struct {
	code *Code
	// trees is nil without git, and tree empty if the code could not be read.
	trees  *snapshot.Trees
	tree   string
	status git.Status
	// frozen is set for the code at a snapshot. Otherwise working has the files, if they could be read.
	frozen  bool
	working *snapshot.WorkingCopy

	// These keep what git and the disk have been asked already.
	diffs   map[string][]snapshot.Difference
	ignored map[string]bool
	stamps  map[string]string
	email   *string
}

func (c *Code) newVersion() *Version {
	return &Version{code: c, diffs: map[string][]snapshot.Difference{}, ignored: map[string]bool{}, stamps: map[string]string{}}
}

// Current reads the working copy as it is now, and stores nothing. The Version is
// usable even with an error, which says why its checks will be unknown.
func (c *Code) Current(ctx context.Context) (*Version, error) {
	version := c.newVersion()
	seen, err := c.Read(ctx)
	if seen != nil {
		version.working, version.trees, version.tree, version.status = seen, seen.Trees, seen.Tree, seen.Status
	}
	return version, err
}

// At returns the code as it was at a snapshot, which may be nil.
func (c *Code) At(at *timeline.Snapshot) *Version {
	version := c.newVersion()
	version.frozen = true
	if at != nil {
		version.trees, version.tree, version.status = c.Trees(), at.Tree, git.Status{Head: at.Head, Branch: at.Branch}
	}
	return version
}

// Tree returns the id of the code, or "" if it could not be read.
func (v *Version) Tree() string { return v.tree }

// Uncommitted returns the paths that differ from HEAD.
func (v *Version) Uncommitted() (paths []string) {
	for _, change := range v.status.Changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// Present sets a state against the code.
func (v *Version) Present(ctx context.Context, state *timeline.State, now time.Time) capsule.Present {
	present := capsule.Present{Time: now, Frozen: v.frozen, Git: v.trees != nil, Branch: v.status.Branch, Checks: v.Checks(ctx, state, now)}
	if v.trees == nil {
		return present
	}
	if !v.frozen {
		branches := newBranches(ctx, v.trees, v.code.store)
		branches.describe(ctx, state, &present)
		v.drift(ctx, state, branches, &present)
	}
	present.Moved = v.moved(ctx, state, present)
	return present
}

// Since lists what differs between an earlier tree or commit and the code. It
// reports false if that cannot be told.
func (v *Version) Since(ctx context.Context, tree string) ([]snapshot.Difference, bool) {
	if tree == "" || v.tree == "" {
		return nil, false
	}
	if differences, done := v.diffs[tree]; done || tree == v.tree {
		return differences, true
	}
	if v.trees == nil {
		return nil, false
	}
	differences, err := v.trees.Diff(ctx, tree, v.tree)
	if err == nil {
		v.diffs[tree] = differences
	}
	return differences, err == nil
}
