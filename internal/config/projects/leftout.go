package projects

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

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
	// pastList has a line for each time that it was left out, with the times at which that began and ended.
	pastList = "stateport-was-off"
)

func hasMarker(repo *git.Repo, name string) bool {
	_, err := os.Lstat(filepath.Join(repo.CommonDir, name))
	return err == nil
}

// IsLeftOut reports whether the user wants no agent recorded in a repository, which
// may be nil. One that has no marker of its own goes by the repository around it.
func IsLeftOut(repo *git.Repo) bool { return !leftOutSince(repo).IsZero() }

func leftOutSince(repo *git.Repo) time.Time {
	for ; repo != nil; repo = around(repo) {
		if off, err := os.Lstat(filepath.Join(repo.CommonDir, offMarker)); err == nil {
			return off.ModTime()
		} else if hasMarker(repo, onMarker) {
			break
		}
	}
	return time.Time{}
}

// Period is a stretch of time.
type Period struct{ From, Until time.Time }

// WasLeftOut returns the periods in which a repository, which may be nil, was left out before it was taken back in.
func WasLeftOut(repo *git.Repo) (periods []Period) {
	for ; repo != nil; repo = around(repo) {
		for _, line := range list(filepath.Join(repo.CommonDir, pastList)).lines() {
			var p Period
			from, until, _ := strings.Cut(line, " ")
			if p.From.UnmarshalText([]byte(from)) == nil && p.Until.UnmarshalText([]byte(until)) == nil {
				periods = append(periods, p)
			}
		}
		if hasMarker(repo, onMarker) {
			break
		}
	}
	return periods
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
	if path = filepath.Join(repo.CommonDir, offMarker); hasMarker(repo, offMarker) {
		return path, nil // its time says since when
	}
	return path, atomicfile.Write(path, 0o644, []byte(why))
}

// TakeIn makes [IsLeftOut] false, and leaves the repositories around this one as they are.
func TakeIn(repo *git.Repo) error {
	if since := leftOutSince(repo); !since.IsZero() {
		period := since.UTC().Format(time.RFC3339Nano) + " " + time.Now().UTC().Format(time.RFC3339Nano)
		if path := filepath.Join(repo.CommonDir, pastList); !list(path).add(period) {
			return fmt.Errorf("cannot write %s", path)
		}
	}
	if err := os.Remove(filepath.Join(repo.CommonDir, offMarker)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !IsLeftOut(repo) {
		return nil
	}
	const why = "While this file is here, Stateport records this repository even if one around it is left out.\n"
	return atomicfile.Write(filepath.Join(repo.CommonDir, onMarker), 0o644, []byte(why))
}
