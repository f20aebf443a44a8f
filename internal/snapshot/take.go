package snapshot

import (
	"context"
	"errors"
	"os"

	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Capture is a working copy, read into a tree.
type Capture struct {
	// Tree is empty if the working copy could not be read.
	Tree   string
	Status git.Status
	// Unstored lists the paths whose content the tree only fingerprints.
	Unstored []string
	// Trees reads this tree, the stored snapshots and the repository's commits.
	Trees *Trees

	scratch string
}

// Close removes the objects of a Capture that [Worktree.Peek] made.
func (c *Capture) Close() {
	if c != nil && c.scratch != "" {
		removeAll(c.scratch)
	}
}

// Snapshot stores the working copy as it is, with the object ids of the given
// paths. It returns nil without git. On an error the snapshot, if any, has no tree.
func (w *Worktree) Snapshot(ctx context.Context, paths ...string) (*timeline.Snapshot, error) {
	taken, err := w.Take(ctx)
	if taken == nil {
		return nil, err
	}
	snapshot := &timeline.Snapshot{Tree: taken.Tree, Head: taken.Status.Head, Branch: taken.Status.Branch, Unstored: taken.Unstored}
	if err == nil {
		snapshot.Blobs, err = taken.Trees.Blobs(ctx, taken.Tree, paths)
	}
	return snapshot, err
}

// Peek reads the working copy and stores nothing; the caller closes the Capture.
// It returns nil without git, and on an error may still return a Capture without a tree.
func (w *Worktree) Peek(ctx context.Context) (*Capture, error) {
	if w.repo == nil {
		return nil, nil
	}
	scratch, err := w.scratch()
	if err != nil {
		return nil, err
	}
	seen, err := w.scanner(scratch).scan(ctx, func() (objectFolders, error) {
		return objectFolders{write: scratch, read: append(w.storedObjects(), objectsOf(w.repo))}, nil
	})
	if seen == nil {
		removeAll(scratch)
		return nil, err
	}
	seen.scratch = scratch
	seen.Trees = &Trees{git: w.repo.With(alternates(append(w.storedObjects(), scratch)...))}
	return seen, err
}

// Take is [Worktree.Peek] that keeps the tree in the store.
func (w *Worktree) Take(ctx context.Context) (*Capture, error) {
	if w.repo == nil {
		return nil, nil
	}
	if !w.hasScratch() {
		if err := w.store.Claim(); err != nil {
			return nil, err
		}
	}
	scratch, err := w.scratch()
	if err != nil {
		return nil, err
	}
	defer removeAll(scratch)
	taken, err := w.scanner(scratch).scan(ctx, func() (objectFolders, error) {
		if err := w.store.Claim(); err != nil {
			return objectFolders{}, err
		}
		objects, err := w.store.Folder(port.Objects)
		if err == nil && !w.store.Trusts(port.Objects) {
			err = errors.New("git tracks files in " + objects + ", or cannot say; remove them with `git rm -r --cached`")
		}
		// With no alternate, git writes our own copy of every tree and uncommitted
		// file, which nothing that happens to the user's repository can take away.
		return objectFolders{write: objects}, err
	})
	if taken != nil {
		taken.Trees = w.Trees()
	}
	return taken, err
}

func (w *Worktree) hasScratch() bool {
	_, err := os.Lstat(w.store.Path(port.Cache, "scratch"))
	return err == nil
}

// scratch makes a private folder, in the store's cache if that can be written.
func (w *Worktree) scratch() (string, error) {
	if w.hasScratch() || w.store.Trusts(port.Cache) {
		if parent, err := w.store.Folder(port.Cache, "scratch"); err == nil {
			if dir, err := os.MkdirTemp(parent, ""); err == nil {
				return dir, nil
			}
		}
	}
	return os.MkdirTemp("", "stateport-")
}

// removeAll clears scratch space. What it cannot remove is in a cache or a temporary folder.
func removeAll(dir string) { _ = os.RemoveAll(dir) }
