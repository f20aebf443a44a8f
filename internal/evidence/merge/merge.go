// Package merge finds out from git whether a branch's changes have arrived in
// another branch, also when they were squashed or rebased on the way. Start with
// [Find]. Nothing here writes to the repository.
package merge

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
)

// Kind says how changes arrived.
type Kind int

// A FastForward cannot be told from a branch that never had a commit of its
// own, except by its [Log].
const (
	NotMerged Kind = iota
	FastForward
	MergeCommit
	// Copied means that other commits made the same changes: a squash, a rebase or cherry-picks.
	Copied
)

// Result is what a search found.
type Result struct {
	Kind Kind
	// Commit is the one with which the last of the changes arrived, and Time its date.
	Commit string
	Time   time.Time
	// Paths are set for changes that were not found. Only a commit to one of them can bring them.
	Paths []string
}

// Find looks for a commit, or else for all the changes that lead to it, in the history of target.
func Find(ctx context.Context, repo *git.Repo, tip, target string) Result {
	base, err := repo.Output(ctx, "merge-base", tip, target)
	switch {
	case err != nil: // the commit is gone, or the histories are unrelated
		return Result{}
	case base == tip:
		return arrival(ctx, repo, tip, target)
	}
	own, whole := readLog(ctx, repo, base+".."+tip, nil)
	net, netWhole := readDiff(ctx, repo, base, tip, nil)
	if !whole || !netWhole {
		return Result{}
	}
	// A line that the branch added and then took back must not be in the target either.
	for _, commit := range own {
		net.include(commit.files)
	}
	return findCopy(ctx, repo, net, touchedPaths(ctx, repo, base, tip), base+".."+target, len(own))
}

// FindUncommitted looks in the history of target for the changes to some paths
// that a tree has over the commit head.
func FindUncommitted(ctx context.Context, repo *git.Repo, head, tree string, paths []string, target string) Result {
	const mostCommits = 5
	net, whole := readDiff(ctx, repo, head, tree, paths)
	if !whole {
		return Result{Paths: paths}
	}
	return findCopy(ctx, repo, net, paths, head+".."+target, mostCommits)
}

// FindAddedWith looks in the history of target for a commit that added a file and changed all those paths too.
func FindAddedWith(ctx context.Context, repo *git.Repo, file string, paths []string, target string) Result {
	added, _ := repo.Output(ctx, "log", "-1", "--diff-filter=A", "--no-renames", "--no-show-signature", "--format=%H", target, "--", file) // then there is none
	if added == "" || len(paths) == 0 {
		return Result{}
	}
	commits, _ := repo.Log(ctx, added, 1)
	if len(commits) == 0 || slices.ContainsFunc(paths, func(path string) bool { return !slices.Contains(commits[0].Files, path) }) {
		return Result{}
	}
	return Result{Kind: Copied, Commit: added, Time: commits[0].Time}
}

// Contains reports whether a commit is in the history of another.
func Contains(ctx context.Context, repo *git.Repo, history, commit string) bool {
	_, err := repo.Output(ctx, "merge-base", "--is-ancestor", commit, history)
	return err == nil
}

// arrival says how a commit that is in the history of target came there.
func arrival(ctx context.Context, repo *git.Repo, tip, target string) Result {
	chain, err := repo.Output(ctx, "rev-list", "--first-parent", "--ancestry-path", "--timestamp", "--parents", tip+".."+target)
	if err != nil {
		return Result{}
	}
	var seconds int64
	var oldest, firstParent string
	if _, err := fmt.Sscan(chain[strings.LastIndexByte(chain, '\n')+1:], &seconds, &oldest, &firstParent); err == nil && firstParent != tip {
		return Result{Kind: MergeCommit, Commit: oldest, Time: time.Unix(seconds, 0)}
	}
	date, _ := repo.Output(ctx, "log", "-1", "--no-show-signature", "--format=%ct", tip) // git has just read the commit
	return Result{Kind: FastForward, Commit: tip, Time: unixTime(date)}
}

// findCopy looks for a run of at most that many commits which together make the wanted changes.
func findCopy(ctx context.Context, repo *git.Repo, wanted changes, paths []string, revisions string, mostCommits int) Result {
	if len(paths) == 0 {
		return Result{}
	}
	candidates, _ := readLog(ctx, repo, revisions, paths) // the oldest are read first, and are the likeliest
	for end, last := range candidates {
		if ctx.Err() != nil {
			break
		}
		made := changes{}
		for i := end; i >= 0 && end-i < mostCommits; i-- {
			made.addEarlier(candidates[i].files)
			if made.cover(wanted) {
				return Result{Kind: Copied, Commit: last.hash, Time: last.time}
			}
		}
	}
	return Result{Paths: paths}
}

// touchedPaths returns the files that any commit after base changed, up to tip.
func touchedPaths(ctx context.Context, repo *git.Repo, base, tip string) (paths []string) {
	commits, _ := repo.Log(ctx, base+".."+tip, math.MaxInt32) // with none, nothing is found
	for _, c := range commits {
		paths = append(paths, c.Files...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func unixTime(seconds string) time.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64) // git wrote it
	return time.Unix(n, 0)
}
