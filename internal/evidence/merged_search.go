package evidence

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/evidence/merge"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// work is what a port did on a branch that can be merged.
type work struct {
	port *timeline.Port
	// first is the port's first event with a snapshot, and last its last one on
	// a branch other than a trunk. last is nil if it worked on no such branch.
	first, last *timeline.Event
}

func (b *Branches) workOf(p *timeline.Port) work {
	w := work{port: p}
	for _, e := range p.Events {
		if at := e.Snapshot; at != nil && at.Head != "" && !p.Notes {
			w.first = cmp.Or(w.first, e)
			if b.canBeMerged(at.Branch) {
				w.last = e
			}
		}
	}
	// A port that was imported from a transcript knows its branch and nothing of the code.
	if w.first == nil && !p.Notes && b.canBeMerged(p.Branch) {
		if tip := b.refs().find(p.Branch).commit; tip != "" {
			w.first = &timeline.Event{Snapshot: &timeline.Snapshot{Branch: p.Branch, Head: tip}}
			w.last = w.first
		}
	}
	return w
}

// canBeMerged tries the usual trunks first, so that work on one of them starts no process.
func (b *Branches) canBeMerged(branch string) bool {
	return branch != "" && !slices.Contains(usualTrunks, branch) && !b.refs().isTrunk(branch)
}

// search looks for the work in each target, and returns the first merge.
func (b *Branches) search(ctx context.Context, w work) (none portMerge) {
	at := w.last.Snapshot
	tip, log := b.branchTip(ctx, w)
	uncommitted := b.ownChanges(ctx, w, b.differing(ctx, at.Head, at.Tree))
	if committed := b.differing(ctx, at.Head, tip); committed != nil {
		uncommitted = slices.DeleteFunc(uncommitted, func(path string) bool { return slices.Contains(committed, path) })
	}
	searched := map[string]bool{}
	for _, target := range b.refs().targets(b.here) {
		if target.branch == at.Branch || searched[target.commit] {
			continue
		}
		searched[target.commit] = true
		found := b.find(ctx, tip, target.commit)
		if w.port.Shared && found.Kind == merge.NotMerged && found.Paths == nil {
			// This clone never had the branch. A squash of it brought the port along with the files that it changed.
			found = merge.FindAddedWith(ctx, b.repo, b.store.SharedPath(w.port.ID), editedFiles(w.port), target.commit)
		}
		counts := b.isOwnMerge(ctx, w, log, found, target)
		if len(uncommitted) > 0 && found.Kind != merge.NotMerged && (counts || b.refs().isTrunk(target.branch)) {
			// What the port left uncommitted may have been committed later, where nothing recorded it.
			found = merge.FindUncommitted(ctx, b.repo, at.Head, at.Tree, uncommitted, target.commit)
			counts = found.Kind != merge.NotMerged
		}
		if !counts {
			none.Paths = append(none.Paths, found.Paths...)
			continue
		}
		if found.Kind == merge.FastForward {
			found.Time = cmp.Or(b.reflog(ctx, b.repo, target.name).Reached(tip), found.Time)
		}
		return portMerge{Commit: found.Commit, Time: found.Time, Into: target.branch}
	}
	none.Paths = slices.Compact(slices.Sorted(slices.Values(none.Paths)))
	return none
}

// branchTip returns the last commit of the work's branch, and what reflogs show of that branch.
func (b *Branches) branchTip(ctx context.Context, w work) (tip string, log merge.Log) {
	at := w.last.Snapshot
	branch := b.refs().find(at.Branch)
	if branch.local {
		log = b.reflog(ctx, b.repo, branch.name).Of(at.Branch, at.Branch)
	} else if worktree := b.worktreeOf(w.port); worktree != nil {
		log = b.reflog(ctx, worktree, "HEAD").Of(at.Branch, worktree.Branch())
	}
	tip = cmp.Or(branch.commit, log.Tip, at.Head)
	if !branch.local {
		tip = cmp.Or(log.Tip, tip) // it may not have been pushed
	}
	if tip != at.Head && !log.Visited[at.Head] && (log.Tip != "" || !merge.Contains(ctx, b.repo, tip, at.Head)) {
		return at.Head, merge.Log{} // the name now belongs to another branch
	}
	return tip, log
}

// isOwnMerge reports whether what was found is a merge of the branch's own commits.
func (b *Branches) isOwnMerge(ctx context.Context, w work, log merge.Log, found merge.Result, target ref) bool {
	switch {
	case found.Kind == merge.NotMerged:
		return false
	case found.Kind != merge.FastForward:
		return log.LastMade != "" || log.Tip == "" || b.refs().onRemote(w.last.Snapshot.Branch)
	case !b.refs().isTrunk(target.branch):
		return false // the target was only started from this branch
	case log.Tip == "":
		changed := b.differing(ctx, w.first.Snapshot.Head, found.Commit)
		return slices.ContainsFunc(editedFiles(w.port), func(path string) bool { return slices.Contains(changed, path) })
	}
	return log.LastMade != "" && merge.Contains(ctx, b.repo, target.commit, log.LastMade)
}

// hasUncommittedNow reports whether the port's worktree is still on the branch, with changes.
func (b *Branches) hasUncommittedNow(w work) bool {
	worktree := b.worktreeOf(w.port)
	if worktree == nil || worktree.Branch() != w.last.Snapshot.Branch {
		return false
	}
	status, err := worktree.Status(b.ctx)
	paths := slices.Collect(maps.Keys(status.Paths()))
	return err != nil || len(b.ownChanges(b.ctx, w, paths)) > 0
}

// ownChanges leaves out of some uncommitted paths Stateport's files, and those
// that were uncommitted before the port began and that it did not change.
func (b *Branches) ownChanges(ctx context.Context, w work, paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	began := w.first.Snapshot
	others := map[string]bool{}
	for _, path := range b.differing(ctx, began.Head, began.Tree) {
		others[path] = true
	}
	for _, path := range slices.Concat(editedFiles(w.port), b.differing(ctx, began.Tree, w.last.Snapshot.Tree)) {
		delete(others, path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return others[path] || snapshot.Within(path, ".stateport") })
}

func editedFiles(p *timeline.Port) (paths []string) {
	for _, e := range p.Events {
		if e.Type == timeline.Edit || e.Type == timeline.Closed {
			paths = append(paths, e.Files...)
		}
	}
	return paths
}

// differing returns the paths that two trees disagree on, or none if one is missing or has expired.
func (b *Branches) differing(ctx context.Context, from, to string) []string {
	if from == "" || to == "" {
		return nil
	}
	differences, _ := b.trees.Diff(ctx, from, to)
	return snapshot.Paths(differences)
}

// worktreeOf returns nil for a port of another machine, or of a worktree that is gone.
func (b *Branches) worktreeOf(p *timeline.Port) *git.Repo {
	if p.Shared {
		return nil
	}
	return b.repo.Sibling(p.Worktree)
}

// find searches once for all the ports of one branch.
func (b *Branches) find(ctx context.Context, tip, target string) merge.Result {
	key := [2]string{tip, target}
	if _, known := b.found[key]; !known {
		b.found[key] = merge.Find(ctx, b.repo, tip, target)
	}
	return b.found[key]
}

func (b *Branches) reflog(ctx context.Context, worktree *git.Repo, ref string) merge.Reflog {
	key := worktree.GitDir + " " + ref
	if _, known := b.reflogs[key]; !known {
		b.reflogs[key] = merge.ReadReflog(ctx, worktree, ref)
	}
	return b.reflogs[key]
}
