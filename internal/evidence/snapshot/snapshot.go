// Package snapshot keeps the history of the code. Start with [Worktree.Snapshot],
// which stores the working copy, and [Worktree.Restore], which brings one back.
// [Trees] compares them.
//
// Snapshots are git trees whose objects live in the store. Taking one changes
// nothing that git knows of in the user's repository.
package snapshot

import (
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// Worktree is one working copy, and the store that keeps its snapshots.
type Worktree struct {
	repo  *git.Repo // nil without git
	store *port.Store
	// once is nil unless ReadOnce was called.
	once *reading
}

// New returns the snapshots of a worktree. With a nil repo none are taken.
func New(repo *git.Repo, store *port.Store) *Worktree { return &Worktree{repo: repo, store: store} }
