package workcopy

import (
	"context"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// Position is where a worktree's HEAD is.
type Position struct {
	// Branch is empty on a detached HEAD, and Commit before the first commit.
	Branch Name   `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

func (c *Code) position() Position { return Position{c.Branch, c.Head} }

func positionOf(ctx context.Context, repo *git.Repo) Position {
	return Position{Name(repo.Branch()), commitOf(ctx, repo, "HEAD")}
}

// commitOf returns "" for a ref that does not exist.
func commitOf(ctx context.Context, repo *git.Repo, ref string) string {
	commit, _ := repo.Output(ctx, "rev-parse", "--verify", "--quiet", ref)
	return commit
}

// CheckBranch returns an [Obstacle] if going from one code to the other would lose a
// commit or disturb another worktree. Otherwise it returns the wanted branch's present commit, if it has one.
func CheckBranch(ctx context.Context, repo *git.Repo, req Request) (tip string, err error) {
	have, want := req.Have, req.Want
	replaceable := func(branch Name, commit string) bool {
		isOutdated := req.Outdated != nil && req.Outdated.position() == Position{branch, commit}
		return IsAncestor(ctx, repo, commit, want.Head) || isOutdated && (req.Given || reworks(ctx, repo, want, commit))
	}
	if have.Branch == "" && !replaceable("", have.Head) && !reachable(ctx, repo, have.Head, "--branches", "--tags", "--remotes") {
		return "", Obstacle("this worktree has commits that are on no branch")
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
		tip = commitOf(ctx, repo, ref)
	}
	if replaceable(want.Branch, tip) {
		return tip, nil
	}
	// A clone made after the remote moved on is ahead, but by nobody's work on this machine.
	if moves, _ := repo.Output(ctx, "rev-list", "--walk-reflogs", "--count", ref, "--"); moves == "1" && want.Head != "" && reachable(ctx, repo, tip, "--remotes") {
		return tip, nil
	}
	return "", Obstacle("the branch " + branch + " has commits here that the other machine lacks")
}

// reworks reports whether the code changes every file that the commits which it lacks did, as
// after an amendment or a rebase. Otherwise some of their work was merely left out.
func reworks(ctx context.Context, repo *git.Repo, code *Code, commit string) bool {
	dropped, err := pathsChanged(ctx, repo, commit, "--not", code.Head)
	added, _ := pathsChanged(ctx, repo, code.Head, "--not", commit) // without them it is not known to rework anything
	differences, failure := Compare(ctx, repo, commit, code.Head)
	for path := range dropped {
		_, differs := differences[path]
		if _, uncommitted := code.file(path); differs && !uncommitted && !added[path] {
			return false
		}
	}
	return err == nil && failure == nil
}

// pathsChanged returns the paths that any of the commits which git's log lists for the arguments has changed.
func pathsChanged(ctx context.Context, repo *git.Repo, args ...string) (map[Name]bool, error) {
	log := []string{"log", "-z", "--format=", "--name-only", "--no-renames", "--root", "--diff-merges=first-parent", "--no-show-signature"}
	listing, err := repo.Output(ctx, slices.Concat(log, args, []string{"--"})...)
	paths := map[Name]bool{}
	for _, path := range git.Split(listing) {
		paths[Name(path)] = true
	}
	return paths, err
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

// IsAncestor reports whether one commit leads to another, or is it. It takes "" for the time before the first commit.
func IsAncestor(ctx context.Context, repo *git.Repo, older, newer string) bool {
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

// moveBranch fails if the branch is no longer at its tip. A new branch follows the remote's of its name, as after `git switch`.
func (d *Draft) moveBranch(ctx context.Context) error {
	if d.tip == nil || d.To.Branch == "" || *d.tip == d.To.Commit {
		return nil
	}
	branch := string(d.To.Branch)
	if _, err := d.repo.Output(ctx, "update-ref", "-m", d.reflogMessage(), "refs/heads/"+branch, d.To.Commit, *d.tip); err != nil || *d.tip != "" {
		return err
	}
	_, _ = d.repo.Output(ctx, "branch", "--set-upstream-to=refs/remotes/origin/"+branch, branch) // there may be none
	return nil
}

func (d *Draft) moveHead(ctx context.Context) (err error) {
	switch {
	case d.To.Branch == "" && d.To != d.From:
		_, err = d.repo.Output(ctx, "update-ref", "--no-deref", "-m", d.reflogMessage(), "HEAD", d.To.Commit)
	case d.To.Branch != d.From.Branch:
		_, err = d.repo.Output(ctx, "symbolic-ref", "-m", d.reflogMessage(), "HEAD", "refs/heads/"+string(d.To.Branch))
	}
	return err
}

func (d *Draft) reflogMessage() string { return "stateport " + string(d.Kind) }
