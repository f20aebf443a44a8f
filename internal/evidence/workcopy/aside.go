package workcopy

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
)

// This file finds earlier work that a push no longer carries, because it is now ignored, stashed or elsewhere.

// NoteIgnored fills in Ignored from the code that the worktree held earlier, so
// that another machine does not take those files for deleted, or their edits for discarded.
func (c *Code) NoteIgnored(ctx context.Context, repo *git.Repo, earlier *Code) {
	gone := slices.Clone(earlier.Ignored)
	for _, file := range earlier.Files {
		if file.Exists() {
			gone = append(gone, file.Path)
		}
	}
	gone = slices.DeleteFunc(gone, func(name Name) bool {
		_, listed := c.file(name)
		return listed || !exists(repo.Root, name)
	})
	if len(gone) == 0 {
		return
	}
	index, _ := readIndex(ctx, repo) // without it, all count as ignored
	for _, name := range gone {
		// A file that is there, and is neither listed nor tracked, is ignored or in another repository.
		info, err := os.Lstat(filepath.Join(repo.Root, string(name)))
		entry, tracked := index[name]
		if err == nil && !info.IsDir() && blockingParent(repo.Root, name) == "" && (!tracked || entry.hidden) {
			c.Ignored = append(c.Ignored, name)
		}
	}
}

// PutAside reports whether work of the earlier code, which this one lacks, has gone
// into a stash, onto another branch or into another worktree since a time.
func (c *Code) PutAside(ctx context.Context, repo *git.Repo, earlier *Code, since time.Time) bool {
	var changed []Name
	for _, file := range earlier.Files {
		if now, _ := c.file(file.Path); !now.same(file) {
			changed = append(changed, file.Path)
		}
	}
	gone := c.gone(ctx, repo, earlier)
	if inAnotherWorktree(ctx, repo, gone) {
		return true
	}
	if !mayHaveMovedWork(repo, since) {
		return false
	}
	if c.Branch == earlier.Branch && c.Head != "" && !IsAncestor(ctx, repo, earlier.Head, c.Head) {
		dropped, err := pathsChanged(ctx, repo, earlier.Head, "--not", c.Head)
		if err == nil && reachable(ctx, repo, earlier.Head, "--branches") {
			return true
		}
		changed = slices.AppendSeq(changed, maps.Keys(dropped))
	}
	newer := append([]string{"--since=" + strconv.FormatInt(since.Unix()-1, 10) + " +0000", "--ignore-missing", "--not"}, strings.Fields(c.Head+" "+earlier.Head)...)
	stashes, _ := repo.Output(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // it fails if there are none
	aside, err := pathsChanged(ctx, repo, slices.Concat(strings.Fields(stashes), []string{"--branches"}, newer)...)
	if slices.ContainsFunc(changed, func(name Name) bool { return err != nil || aside[name] }) {
		return true
	}
	if len(gone) == 0 {
		return false
	}
	// Other people's commits are on these refs too, so they count only for files on which work has not gone on here.
	aside, err = pathsChanged(ctx, repo, append([]string{"--tags", "--remotes"}, newer...)...)
	return slices.ContainsFunc(gone, func(file File) bool { return err != nil || aside[file.Path] })
}

// gone returns the earlier code's uncommitted files that this one has neither kept nor committed.
func (c *Code) gone(ctx context.Context, repo *git.Repo, earlier *Code) []File {
	gone := slices.DeleteFunc(slices.Clone(earlier.Files), func(file File) bool {
		_, listed := c.file(file.Path)
		return listed || !file.Exists() || slices.Contains(c.Ignored, file.Path) || slices.Contains(c.TooLarge, file.Path)
	})
	if len(gone) == 0 {
		return nil
	}
	committed, _ := Compare(ctx, repo, earlier.Head, c.Head) // without it they stay gone
	return slices.DeleteFunc(gone, func(file File) bool { return committed[file.Path].After.ID != "" })
}

// inAnotherWorktree reports whether another worktree has any of the files, as it was or in place of this one.
func inAnotherWorktree(ctx context.Context, repo *git.Repo, files []File) bool {
	if len(files) == 0 || !exists(repo.CommonDir, "worktrees") {
		return false
	}
	for _, other := range Checkouts(ctx, repo) {
		if other != nil && slices.ContainsFunc(files, func(file File) bool {
			there, _ := Copy(io.Discard, other.Root, file.Path) // then it is not there
			return there.same(file) || there.Exists() && !exists(repo.Root, file.Path)
		}) {
			return true
		}
	}
	return false
}

// mayHaveMovedWork spares most pushes a process: a stash, a commit and a switch each add to one of git's logs.
func mayHaveMovedWork(repo *git.Repo, since time.Time) bool {
	since = since.Add(-2 * time.Second) // some file systems keep coarse times
	head, err := os.Stat(filepath.Join(repo.GitDir, "logs", "HEAD"))
	if err != nil || head.ModTime().After(since) {
		return true
	}
	stash, err := os.Stat(filepath.Join(repo.CommonDir, "logs", "refs", "stash"))
	return err == nil && stash.ModTime().After(since)
}
