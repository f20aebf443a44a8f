package carry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/port"
)

const (
	lockWait = 10 * time.Second
	// remembered is how many versions, commits or files each list in the state keeps.
	remembered = 200
)

// state is what this clone remembers of its pushes and pulls. Losing it loses no work: the
// clone then counts as a new machine, on which a pull replaces no uncommitted file.
type state struct {
	// Ref is the last part of the name of this clone's ref.
	Ref string `json:"ref"`
	// Pushed has the latest commits that were sent to each remote. A ref at any other is not overwritten.
	Pushed map[string][]string `json:"pushed"`
	// Files has the manifest ids of the files that were pushed or pulled, which a push may replace.
	Files []string `json:"files,omitempty"`
	// Held has, by worktree, the version that it last pushed or was given.
	Held map[string]*held `json:"held"`
	// Signed has the ref prefix of each key under which the other machines are known to sign their pushes.
	Signed []string `json:"signed,omitempty"`
	// Roots are the project's first commits, which take long to find.
	Roots []string `json:"roots,omitempty"`
	// Announced says that the user no longer needs telling how to copy the key.
	Announced bool `json:"announced,omitempty"`

	path   string
	unlock func()
}

// open reads the state, and keeps other pushes and pulls out until it is closed. It creates the store if need be.
func (s *state) open(store *port.Store) error {
	if err := store.Claim(); err != nil {
		return err
	}
	dir, err := store.Folder(port.Carry)
	if err != nil {
		return err
	}
	if !store.Trusts(port.Carry) || !store.Trusts(port.Cache) {
		return fmt.Errorf("git tracks files in %s or %s; remove them with `git rm -r --cached`", dir, store.Path(port.Cache))
	}
	*s = state{path: filepath.Join(dir, "state.json")}
	if s.unlock, err = lock(filepath.Join(dir, "lock")); err != nil {
		return err
	}
	if !readJSON(s.path, s) || s.Ref == "" || s.Pushed == nil || s.Held == nil {
		*s = state{Ref: randomName(12), Pushed: map[string][]string{}, Held: map[string]*held{}, path: s.path, unlock: s.unlock}
	}
	return nil
}

func (s *state) close() {
	if s.unlock != nil {
		s.unlock()
	}
}

func (s *state) save() error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path, 0o600, data)
}

// appendRecent adds ids to the end of a list, which keeps only the latest.
func appendRecent(list []string, ids ...string) []string {
	list = append(slices.DeleteFunc(slices.Clone(list), func(id string) bool { return slices.Contains(ids, id) }), ids...)
	return list[max(0, len(list)-remembered):]
}

func lock(path string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	file := flock.New(path)
	if _, err := file.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another process holds the lock %s; try again", path)
	} else if err != nil {
		return nil, err
	}
	return func() { _ = file.Unlock() }, nil // the end of the process frees it too
}

func readJSON(path string, into any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, into) == nil
}
