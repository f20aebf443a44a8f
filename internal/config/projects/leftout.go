package projects

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/sys/git"
)

// ErrLeftOut is the cause of a refusal to record in a repository.
var ErrLeftOut = errors.New("the user has left this repository out, so Stateport records nothing here")

// markerPath is in git's own folder, where it holds for every worktree, moves
// with the repository, and outlasts `git clean` and the deletion of the store.
func markerPath(repo *git.Repo) string { return filepath.Join(repo.CommonDir, "stateport-off") }

// IsLeftOut reports whether the user wants no agent recorded in a repository, which may be nil.
func IsLeftOut(repo *git.Repo) bool {
	if repo == nil {
		return false
	}
	_, err := os.Lstat(markerPath(repo))
	return err == nil
}

// LeaveOut makes [IsLeftOut] true, and returns the file that says so.
func LeaveOut(repo *git.Repo) (path string, err error) {
	const why = "While this file is here, Stateport records no agent in this repository.\n"
	return markerPath(repo), atomicfile.Write(markerPath(repo), 0o644, []byte(why))
}

// TakeIn undoes [LeaveOut].
func TakeIn(repo *git.Repo) error {
	if err := os.Remove(markerPath(repo)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
