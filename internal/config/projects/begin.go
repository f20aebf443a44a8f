package projects

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// Begin makes the store of a worktree that [User.Covers], and reports whether it did. It never takes
// over a store that is there, which may be someone else's, nor enters a repository that git will not.
func (u User) Begin(ctx context.Context, store *port.Store, repo *git.Repo) (made bool, err error) {
	checkout := filepath.Join(store.Root(), filepath.Base(store.Dir()))
	if !isBlank(store.Dir()) || !isBlank(checkout) || !u.Covers(repo) {
		return false, nil
	}
	tracked, refused := repo.Output(ctx, "-c", "core.fsmonitor=false", "ls-files", "--", filepath.Base(checkout))
	if refused != nil || tracked != "" {
		return false, nil
	}
	return true, store.Claim()
}

// isBlank reports whether a store is missing, or has only the hidden files with which another process has begun to make it.
func isBlank(dir string) bool {
	entries, _ := os.ReadDir(dir) // Claim says what is wrong with one that cannot be listed
	return !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name()[0] != '.' })
}
