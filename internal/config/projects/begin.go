package projects

import (
	"context"
	"path/filepath"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// Begin makes or claims the store of a worktree that [User.Covers], and reports whether it did. It leaves
// alone a store of which any part came through git, and a repository that git itself will not enter.
func (u User) Begin(ctx context.Context, store *port.Store, repo *git.Repo) (made bool, err error) {
	if store.Owned() || !u.Covers(repo) {
		return false, nil
	}
	for _, worktree := range []*git.Repo{repo, repo.Sibling("")} { // the store is in the main one, unless that is bare
		if worktree == nil {
			continue
		}
		if tracked, err := worktree.Tracked(ctx, filepath.Join(worktree.Root, filepath.Base(store.Dir()))); err != nil || len(tracked) > 0 {
			return false, nil
		}
	}
	if _, refused := repo.Output(ctx, "rev-parse", "--git-dir"); refused != nil { // as for one of another user
		return false, nil
	}
	return true, store.Claim()
}
