// Package evidence sets what was recorded against the code: it judges checks,
// and finds what has changed since the work stopped. Start with [Code.Current].
package evidence

import (
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// Code is one worktree with its snapshots.
type Code struct {
	*snapshot.Worktree
	repo  *git.Repo // nil without git
	store *port.Store
}

// New returns the code of a worktree. With a nil repo every check is unknown.
func New(repo *git.Repo, store *port.Store) *Code {
	return &Code{Worktree: snapshot.New(repo, store), repo: repo, store: store}
}
