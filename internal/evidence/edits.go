package evidence

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// editedUnseen lists the files that agents have edited since a run began, where
// comparing snapshots cannot show it: files that git ignores, files that were taken
// for the run's own output, files that another conversation edited during the run,
// even if that was undone, and any edited after a frozen version's snapshot.
func (v *Version) editedUnseen(ctx context.Context, state *timeline.State, run *timeline.Event) (changed []string) {
	var edited []string
	for _, edit := range state.ActionsSince(run) {
		if edit.Type != timeline.Edit {
			continue
		}
		files := slices.DeleteFunc(slices.Clone(edit.Files), func(path string) bool { return !dependsOn(run, path) })
		switch {
		case v.frozen && state.Last != nil && edit.After(state.Last):
		case edit.Conversation != run.Conversation && run.Later(edit):
			changed = append(changed, files...)
		case v.frozen && state.Code != nil && (state.Code == run || edit.After(state.Code)):
			changed = append(changed, files...)
		default:
			edited = append(edited, files...)
		}
	}
	if len(edited) > 0 {
		differences, _ := v.Since(ctx, run.Snapshot.Tree) // the caller has had them already
		for _, path := range snapshot.Paths(differences) {
			if slices.Contains(edited, path) {
				changed = append(changed, path)
			}
		}
		changed = append(changed, v.ignoredAmong(ctx, edited)...)
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// ignoredAmong returns the paths that snapshots lack because git ignores them, other than those of the store and of nested worktrees.
func (v *Version) ignoredAmong(ctx context.Context, paths []string) []string {
	if v.code.repo == nil {
		return nil
	}
	var unasked []string
	inTree, _ := v.blobs(ctx, v.tree, paths) // without it git is asked about all
	for _, path := range paths {
		if _, asked := v.ignored[path]; !asked && inTree[path] == "" {
			v.ignored[path] = false
			unasked = append(unasked, "./"+path)
		}
	}
	for _, path := range checkIgnore(ctx, v.code.repo, unasked) {
		path = strings.TrimPrefix(path, "./")
		holder := git.Discover(filepath.Dir(filepath.Join(v.code.repo.Root, path)))
		v.ignored[path] = !snapshot.Within(path, ".stateport") && (holder == nil || holder.Root == v.code.repo.Root)
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !v.ignored[path] })
}

// checkIgnore returns the paths that git ignores, or all of them if git cannot tell.
func checkIgnore(ctx context.Context, repo *git.Repo, paths []string) []string {
	ignored, err := repo.Ignored(ctx, paths)
	if err != nil {
		return paths
	}
	return ignored
}
