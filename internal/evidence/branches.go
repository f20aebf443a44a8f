package evidence

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/timeline"
)

// Apart returns a test of whether a port's work has yet to reach this worktree:
// it is on another branch, and still going on or not merged.
func (c *Code) Apart(ctx context.Context) func(*timeline.Port) bool {
	if c.repo == nil {
		return nil
	}
	here := sync.OnceValue(c.repo.Branch)
	unmerged := sync.OnceValue(func() map[string]bool { return branches(ctx, c.repo, "--no-merged=HEAD") })
	return func(p *timeline.Port) bool {
		// A shared port is in this worktree, so its branch has arrived.
		return !p.Shared && !p.Notes && p.Branch != "" && p.Branch != here() && (p.Status == timeline.Active || unmerged()[p.Branch])
	}
}

// branches returns the names of the branches, here or on a remote, that pass the filters.
func branches(ctx context.Context, repo *git.Repo, filters ...string) map[string]bool {
	refs, _ := repo.Output(ctx, slices.Concat([]string{"for-each-ref", "--format=%(refname)"}, filters, []string{"refs/heads", "refs/remotes"})...) // fails before the first commit
	names := map[string]bool{}
	for ref := range strings.FieldsSeq(refs) {
		name, local := strings.CutPrefix(ref, "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
		}
		names[name] = true
	}
	return names
}

// otherBranches says what has become of the branches that the state has work from.
func (l *Look) otherBranches(ctx context.Context, state *timeline.State, present *capsule.Present) {
	heads := map[string]string{}
	note := func(e *timeline.Event) {
		if p := state.PortOf(e); p.Branch != "" && p.Branch != l.status.Branch && !p.Notes {
			if heads[p.Branch] = ""; !p.Shared && state.LastCode(e) != nil {
				heads[p.Branch] = state.LastCode(e).Snapshot.Head
			}
		}
	}
	for _, r := range state.Records {
		note(r.Event)
	}
	for _, e := range slices.Concat(state.Notes, state.Checks, state.Failures, state.Decisions) {
		note(e)
	}
	if len(heads) == 0 {
		return
	}
	present.Unmerged, present.Deleted = branches(ctx, l.trees.Git(), "--no-merged=HEAD"), map[string]bool{}
	delete(present.Unmerged, l.status.Branch)

	existing := branches(ctx, l.trees.Git())
	var gone []string
	for branch, head := range heads {
		if !existing[branch] && head != "" {
			gone = append(gone, head)
		}
	}
	if gone == nil {
		return
	}
	lacked, _ := l.trees.Git().Feed(ctx, strings.Join(gone, "\n")+"\n^HEAD\n", "rev-list", "--ignore-missing", "--stdin") // no label is the lesser harm
	for branch, head := range heads {
		present.Deleted[branch] = !existing[branch] && head != "" && strings.Contains(lacked, head)
	}
}
