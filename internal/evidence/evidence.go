// Package evidence sets what was recorded against the code: it judges checks,
// and finds what has changed since the work stopped. Start with [Code.Current].
package evidence

import (
	"context"
	"sync"

	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// Code is one worktree with its snapshots.
type Code struct {
	*snapshot.Worktree
	repo  *git.Repo // nil without git
	store *port.Store

	// present is the working copy as workingCopy first read it.
	reading sync.Once
	present *snapshot.WorkingCopy
}

// workingCopy reads the files once for all the frozen versions that ask. It returns nil if they cannot be read.
func (c *Code) workingCopy(ctx context.Context) *snapshot.WorkingCopy {
	c.reading.Do(func() { c.present, _ = c.Read(ctx) })
	return c.present
}

// New returns the code of a worktree. With a nil repo every check is unknown.
func New(repo *git.Repo, store *port.Store) *Code {
	return &Code{Worktree: snapshot.New(repo, store), repo: repo, store: store}
}
