package workcopy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
)

// This file finds earlier work that a push no longer carries, because it is now ignored, stashed or on another branch.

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

// PutAside reports whether work of the earlier code, which this one lacks, has
// gone into a stash or onto another branch since a time.
func (c *Code) PutAside(ctx context.Context, repo *git.Repo, earlier *Code, since time.Time) bool {
	if !mayHaveMovedWork(repo, since) {
		return false
	}
	if c.Branch == earlier.Branch && c.Head != "" && !IsAncestor(ctx, repo, earlier.Head, c.Head) && reachable(ctx, repo, earlier.Head, "--branches") {
		return true
	}
	stashes, _ := repo.Output(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // it fails if there are none
	args := append(strings.Fields(stashes), "--branches", "--since="+strconv.FormatInt(since.Unix()-1, 10)+" +0000")
	if c.Head != "" {
		args = append(args, "--not", c.Head)
	}
	aside, err := pathsChanged(ctx, repo, args...)
	return slices.ContainsFunc(earlier.Files, func(file File) bool {
		now, _ := c.file(file.Path)
		return !now.same(file) && (err != nil || aside[file.Path])
	})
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
