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

// The markers are in git's own folder, where they hold for every worktree, move
// with the repository, and outlast `git clean` and the deletion of the store.
const (
	offMarker = "stateport-off"
	onMarker  = "stateport-on" // for one inside a repository that is left out
)

func hasMarker(repo *git.Repo, name string) bool {
	_, err := os.Lstat(filepath.Join(repo.CommonDir, name))
	return err == nil
}

// IsLeftOut reports whether the user wants no agent recorded in a repository, which
// may be nil. One that has no marker of its own goes by the repository around it.
func IsLeftOut(repo *git.Repo) bool {
	for ; repo != nil; repo = around(repo) {
		if off := hasMarker(repo, offMarker); off || hasMarker(repo, onMarker) {
			return off
		}
	}
	return false
}

// around returns the worktree that holds another, or nil.
func around(repo *git.Repo) *git.Repo {
	if parent := filepath.Dir(repo.Root); parent != repo.Root {
		return git.Discover(parent)
	}
	return nil
}

// LeaveOut makes [IsLeftOut] true, and returns the file that says so.
func LeaveOut(repo *git.Repo) (path string, err error) {
	const why = "While this file is here, Stateport records no agent in this repository.\n"
	path = filepath.Join(repo.CommonDir, offMarker)
	return path, atomicfile.Write(path, 0o644, []byte(why))
}

// TakeIn makes [IsLeftOut] false, and leaves the repositories around this one as they are.
func TakeIn(repo *git.Repo) error {
	if err := os.Remove(filepath.Join(repo.CommonDir, offMarker)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !IsLeftOut(repo) {
		return nil
	}
	const why = "While this file is here, Stateport records this repository even if one around it is left out.\n"
	return atomicfile.Write(filepath.Join(repo.CommonDir, onMarker), 0o644, []byte(why))
}
