package workcopy

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// checkOwnWork refuses to replace uncommitted work that Want has not taken in.
func (r *restorer) checkOwnWork(ctx context.Context) error {
	own, givenBack, stagedBack := map[Name]bool{}, map[Name]File{}, map[Entry]bool{}
	if r.Undone != nil {
		for _, swap := range r.Undone.Files {
			givenBack[swap.Before.Path] = swap.Before
		}
		for _, swap := range r.Undone.Index {
			stagedBack[swap.Before.Entry] = true
		}
	}
	for _, swap := range r.Files {
		if _, uncommitted := r.Have.file(swap.Before.Path); uncommitted && !r.onlySetup[swap.Before.Path] && !swap.Before.same(givenBack[swap.Before.Path]) {
			own[swap.Before.Path] = true
		}
	}
	for _, swap := range r.Index {
		if slices.Contains(r.Have.Staged, swap.Before.Entry) && !stagedBack[swap.Before.Entry] {
			own[swap.Before.Path] = true
		}
	}
	if len(own) == 0 {
		return nil
	}
	// Work on another branch does not take this one's place, unless it grew out of it.
	switching := r.Have.Branch != r.Want.Branch
	if !r.isOutdated() || switching && !IsAncestor(ctx, r.repo, r.Have.Head, r.Want.Head) {
		return obstaclef("this worktree has changes of its own (%s)", slices.Sorted(maps.Keys(own))...)
	}
	// Ordinary work drops a file or two. If Want dropped them all, or any while switching branches, it is not trusted to replace them.
	vanished, total := r.vanished(ctx)
	if len(vanished) > 0 && (switching || len(vanished) == total && !r.Given) {
		return obstaclef("the other machine's work lacks the changes here (%s)", vanished...)
	}
	return nil
}

// isOutdated reports whether the worktree is as Outdated has it, or has only unstaged something since.
func (r *restorer) isOutdated() bool {
	if r.Outdated == nil {
		return false
	}
	have, outdated := r.withoutKept(r.Have), r.withoutKept(r.Outdated)
	outdated.Staged = slices.DeleteFunc(slices.Clone(outdated.Staged), func(e Entry) bool { return !slices.Contains(have.Staged, e) })
	return have.Same(outdated)
}

// withoutKept returns the code without the files in onlySetup and notSent.
func (r *restorer) withoutKept(code *Code) *Code {
	rest := *code
	rest.Files = slices.DeleteFunc(slices.Clone(code.Files), func(f File) bool { return r.notSent[f.Path] || r.onlySetup[f.Path] })
	return &rest
}

// vanished returns the uncommitted files of which Want shows no trace, and how many there are in all.
func (r *restorer) vanished(ctx context.Context) (paths []Name, total int) {
	sums := map[string]bool{}
	for _, swap := range r.Files {
		sums[swap.After.Sum] = true
	}
	for _, file := range r.withoutKept(r.Have).Files {
		if !file.Exists() {
			continue
		}
		total++
		_, uncommitted := r.Want.file(file.Path)
		if _, committed := r.committed[file.Path]; !uncommitted && !committed && !sums[file.Sum] {
			paths = append(paths, file.Path)
		}
	}
	if paths != nil && r.Want.Head != r.Have.Head && r.Have.Head != "" {
		meanwhile, _ := pathsChanged(ctx, r.repo, r.Want.Head, "--not", r.Have.Head) // without them they stay vanished
		paths = slices.DeleteFunc(paths, func(name Name) bool { return meanwhile[name] })
	}
	return paths, total
}

// checkStaged refuses to drop staged content that is in no file, unless one of Want's commits has it.
func (r *restorer) checkStaged(ctx context.Context) error {
	var dropped []Name
	for _, swap := range r.Index {
		name := swap.Before.Path
		if !r.Have.stagedOnly[name] || swap.Before.ID == swap.After.ID {
			continue
		}
		holder, _ := r.repo.Output(ctx, "log", "-1", "--format=%H", "--no-show-signature", "--find-object="+swap.Before.ID, r.Want.Head, "--", string(name))
		if strings.TrimSpace(holder) == "" { // also if git failed
			dropped = append(dropped, name)
		}
	}
	if dropped != nil {
		return obstaclef("what is staged for %s is in no file or commit; if you no longer need it, unstage it", dropped...)
	}
	return nil
}

// checkUnseenFiles refuses to overwrite what Have does not show: ignored files, hidden edits,
// files too large to travel, other repositories, and whatever was saved since it was read.
func (r *restorer) checkUnseenFiles(ctx context.Context) error {
	if others := slices.Sorted(maps.Values(r.obstructions())); others != nil {
		return inTheWay(others[0])
	}
	for _, name := range slices.Sorted(maps.Keys(r.committed)) {
		if _, uncommitted := r.Have.file(name); uncommitted && r.notSent[name] {
			return inTheWay(name)
		}
	}
	for _, swap := range r.Files {
		name := swap.Before.Path
		if _, seen := r.Have.file(name); seen || !swap.Before.Exists() {
			continue
		}
		if err := r.loadIndex(ctx); err != nil {
			return err
		}
		entry, tracked := r.index[name]
		if !tracked || entry.hidden || slices.Contains(r.Have.TooLarge, name) || checkUncommittedPath(name) != nil {
			return inTheWay(name)
		}
	}
	if r.index == nil {
		return nil // every file that goes is one of Have's, and is checked against that
	}
	now, err := Read(ctx, r.repo, r.Except)
	if err == nil && !now.Same(r.Have) {
		return Obstacle("this worktree was changed meanwhile")
	}
	return err
}
