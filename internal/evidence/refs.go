package evidence

import (
	"context"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// usualTrunks are the names of branches that work is merged into.
var usualTrunks = []string{"main", "master", "trunk", "develop"}

// ref is a branch, here or on a remote.
type ref struct {
	// name is the full name, and branch the one that people use for both kinds.
	name, branch string
	commit       string
	local        bool
}

// refs are a repository's branches, the local ones first.
type refs struct {
	all []ref
	// trunks are the usual ones, and each remote's default branch.
	trunks []string
}

func readRefs(ctx context.Context, repo *git.Repo, filters ...string) refs {
	args := slices.Concat([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}, filters, []string{"refs/heads", "refs/remotes"})
	listing, _ := repo.Output(ctx, args...) // a filter fails before the first commit
	r := refs{trunks: slices.Clone(usualTrunks)}
	for line := range strings.Lines(listing) {
		switch fields := strings.Fields(line); len(fields) {
		case 2:
			r.all = append(r.all, ref{name: fields[0], branch: branchOf(fields[0]), commit: fields[1], local: strings.HasPrefix(line, "refs/heads/")})
		case 3:
			r.trunks = append(r.trunks, branchOf(fields[2]))
		}
	}
	return r
}

func branchOf(refName string) string {
	branch, local := strings.CutPrefix(refName, "refs/heads/")
	if !local {
		_, branch, _ = strings.Cut(strings.TrimPrefix(refName, "refs/remotes/"), "/")
	}
	return branch
}

// find returns the local branch of that name, else a remote one, else the zero ref.
func (r refs) find(branch string) ref {
	if i := slices.IndexFunc(r.all, func(candidate ref) bool { return candidate.branch == branch }); i >= 0 {
		return r.all[i]
	}
	return ref{}
}

func (r refs) onRemote(branch string) bool {
	return slices.ContainsFunc(r.all, func(candidate ref) bool { return candidate.branch == branch && !candidate.local })
}

func (r refs) isTrunk(branch string) bool { return slices.Contains(r.trunks, branch) }

// targets returns where merged work is looked for: the trunks, then the branch that is checked out.
func (r refs) targets(checkedOut string) []ref {
	targets := slices.DeleteFunc(slices.Clone(r.all), func(candidate ref) bool { return !r.isTrunk(candidate.branch) })
	if here := r.find(checkedOut); here.local && !r.isTrunk(checkedOut) {
		targets = append(targets, here)
	}
	return targets
}

// names returns the set of the branches' names.
func (r refs) names() map[string]bool {
	names := make(map[string]bool, len(r.all))
	for _, each := range r.all {
		names[each.branch] = true
	}
	return names
}
