package evidence

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence/merge"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

const mostCommitsListed = 30

// drift fills in what has happened to the code since the work stopped.
func (v *Version) drift(ctx context.Context, state *timeline.State, branches *Branches, present *capsule.Present) {
	explained := map[string]bool{}
	for _, change := range v.status.Changes {
		file := capsule.FileChange{Path: change.Path}
		if change.Staged == 'D' || change.Unstaged == 'D' {
			file.Kind = "deleted"
		} else if change.Untracked() || change.Staged == 'A' || change.Unstaged == 'A' {
			file.Kind = "new"
		}
		present.Uncommitted = append(present.Uncommitted, file)
		explained[strings.TrimSuffix(file.Path, "/")] = true
	}
	if state.Code == nil {
		return
	}
	then := state.Code.Snapshot
	differences, known := v.Since(ctx, then.Tree) // an expired snapshot has nothing to add
	present.CodeLeftOn = workcopy.LeftOn(v.code.store, v.code.repo.Worktree(), state.Lineage)
	switch p := state.Port; {
	case present.CodeLeftOn == "" && p.Status == timeline.Active && !p.Automatic && state.From == nil && then.Branch == v.status.Branch && p.Worktree == v.trees.Git().Worktree():
		markOwnEdits(state, nil, present.Uncommitted) // until it is ended, every edit here is this port's
	case known:
		markOwnEdits(state, snapshot.Paths(differences), present.Uncommitted)
	}
	// For work that was merged, only the commits after the merge are listed.
	m := branches.mergeOf(state.PortOf(state.Code))
	if branches.isInHead(m) && state.From == nil && then.Branch != branches.here && !merge.Contains(ctx, branches.repo, then.Head, m.Commit) {
		v.commitsSince(ctx, m.Commit, present)
		return
	}
	if then.Head != v.status.Head && v.status.Head != "" {
		v.commitsSince(ctx, then.Head, present)
	}
	if present.MoreCommits > 0 || present.LostCommits != 0 {
		return
	}
	for _, commit := range present.Commits {
		for _, path := range commit.Files {
			explained[path] = true
		}
	}
	for path := range editedAfter(state) {
		explained[path] = true
	}
	present.Differing = slices.DeleteFunc(snapshot.Paths(differences), func(path string) bool { return explained[path] })
}

// markOwnEdits sets AsLeft on the uncommitted files that have not changed since the work left them.
func markOwnEdits(state *timeline.State, differing []string, uncommitted []capsule.FileChange) {
	changed, edited := map[string]bool{}, editedAfter(state)
	for _, path := range differing {
		changed[path] = !edited[path]
	}
	for i, file := range uncommitted {
		uncommitted[i].AsLeft = !changed[strings.TrimSuffix(file.Path, "/")]
	}
}

// editedAfter returns the files that the work edited after its last snapshot, as when it was cut off.
func editedAfter(state *timeline.State) map[string]bool {
	edited := map[string]bool{}
	for _, e := range slices.Backward(state.Touches) {
		if !e.After(state.Code) {
			break
		}
		for _, path := range e.Files {
			edited[path] = true
		}
	}
	return edited
}

func (v *Version) commitsSince(ctx context.Context, head string, present *capsule.Present) {
	sides := v.status.Head
	if head != "" {
		sides = head + "..." + v.status.Head
	}
	counts, err := v.trees.Git().Output(ctx, "rev-list", "--left-right", "--count", sides)
	var gained int
	if _, scanErr := fmt.Sscan(counts, &present.LostCommits, &gained); err != nil || scanErr != nil {
		present.LostCommits = -1
		return
	}
	if gained == 0 {
		return
	}
	commits, _ := v.trees.Git().Log(ctx, v.rangeAfter(head), mostCommitsListed) // what it cannot list is still counted
	me := v.userEmail(ctx)
	for _, c := range commits {
		// Sharing a port changes no code.
		code := slices.DeleteFunc(slices.Clone(c.Files), func(path string) bool { return snapshot.Within(path, ".stateport") })
		if len(code) > 0 || len(c.Files) == 0 {
			present.Commits = append(present.Commits, capsule.Commit{Hash: c.Hash, Subject: c.Subject, Files: code, ByOther: byOther(c, me)})
		}
	}
	present.MoreCommits = gained - len(commits)
}

// rangeAfter returns the range of commits that followed one, or all of them if it is "".
func (v *Version) rangeAfter(head string) string {
	if head == "" {
		return v.status.Head
	}
	return head + ".." + v.status.Head
}

func (v *Version) userEmail(ctx context.Context) string {
	if v.email == nil {
		ident, _ := v.trees.Git().Output(ctx, "var", "GIT_AUTHOR_IDENT") // without one, nobody is someone else
		_, email, _ := strings.Cut(ident, "<")
		email, _, _ = strings.Cut(email, ">")
		v.email = &email
	}
	return *v.email
}

func byOther(c git.Commit, me string) bool { return me != "" && !strings.EqualFold(c.Email, me) }
