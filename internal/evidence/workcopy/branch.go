package workcopy

import (
	"context"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

const reflogMessage = "stateport pull"

// CheckBranch returns an [Obstacle] if going from one code to the other would lose a
// commit or disturb another worktree. Otherwise it returns the wanted branch's present commit, if it has one.
func CheckBranch(ctx context.Context, repo *git.Repo, have, want, outdated *Code) (tip string, err error) {
	replaceable := func(branch Name, commit string) bool {
		return outdated != nil && outdated.Branch == branch && outdated.Head == commit || isAncestor(ctx, repo, commit, want.Head)
	}
	if have.Branch == "" && !replaceable("", have.Head) && !reachable(ctx, repo, have.Head, "--branches", "--tags", "--remotes") {
		return "", Obstacle("this worktree has commits that are on no branch")
	}
	if want.Head == "" && have.Head != "" {
		return "", Obstacle("that code is from before the first commit")
	}
	if want.Branch == "" {
		return "", nil
	}
	branch, ref := string(want.Branch), "refs/heads/"+string(want.Branch)
	tip = have.Head
	if want.Branch != have.Branch {
		if _, err := repo.Output(ctx, "check-ref-format", ref); err != nil {
			return "", Obstacle("git does not allow the name of its branch")
		}
		if elsewhere := Checkouts(ctx, repo)[branch]; elsewhere != nil {
			return "", Obstacle("the branch " + branch + " is checked out in " + elsewhere.Root)
		}
		tip, _ = repo.Output(ctx, "rev-parse", "--verify", "--quiet", ref) // it fails if there is no such branch
	}
	if replaceable(want.Branch, tip) {
		return tip, nil
	}
	// A clone made after the remote moved on is ahead, but by nobody's work on this machine.
	if moves, _ := repo.Output(ctx, "rev-list", "--walk-reflogs", "--count", ref, "--"); moves == "1" && reachable(ctx, repo, tip, "--remotes") {
		return tip, nil
	}
	return "", Obstacle("the branch " + branch + " has commits here that the other machine lacks")
}

// Checkouts returns the repository's worktrees by the branch that each has checked out.
func Checkouts(ctx context.Context, repo *git.Repo) map[string]*git.Repo {
	listing, _ := repo.Output(ctx, "worktree", "list", "--porcelain") // with none listed, none is in the way
	byBranch, root := map[string]*git.Repo{}, ""
	for line := range strings.SplitSeq(listing, "\n") {
		if dir, ok := strings.CutPrefix(line, "worktree "); ok {
			root = dir
		} else if branch, ok := strings.CutPrefix(line, "branch refs/heads/"); ok {
			byBranch[branch] = git.At(root)
		}
	}
	return byBranch
}

// isAncestor takes "" for the time before the first commit.
func isAncestor(ctx context.Context, repo *git.Repo, older, newer string) bool {
	if older == "" || older == newer {
		return true
	}
	_, err := repo.Output(ctx, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

func reachable(ctx context.Context, repo *git.Repo, commit string, from ...string) bool {
	rest, err := repo.Output(ctx, append([]string{"rev-list", "--max-count=1", commit, "--not"}, from...)...)
	return err == nil && rest == ""
}

// moveBranch fails if the branch is no longer at tip. A new branch follows the remote's of its name, as after `git switch`.
func (r *restorer) moveBranch(ctx context.Context, tip string) error {
	if r.Want.Branch == "" || tip == r.Want.Head {
		return nil
	}
	branch := string(r.Want.Branch)
	if _, err := r.repo.Output(ctx, "update-ref", "-m", reflogMessage, "refs/heads/"+branch, r.Want.Head, tip); err != nil || tip != "" {
		return err
	}
	_, _ = r.repo.Output(ctx, "branch", "--set-upstream-to=refs/remotes/origin/"+branch, branch) // there may be none
	return nil
}

func (r *restorer) moveHead(ctx context.Context) (err error) {
	switch {
	case r.Want.Branch == "" && (r.Have.Branch != "" || r.Have.Head != r.Want.Head):
		_, err = r.repo.Output(ctx, "update-ref", "--no-deref", "-m", reflogMessage, "HEAD", r.Want.Head)
	case r.Want.Branch != r.Have.Branch:
		_, err = r.repo.Output(ctx, "symbolic-ref", "-m", reflogMessage, "HEAD", "refs/heads/"+string(r.Want.Branch))
	}
	return err
}
