package workcopy

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// LeftCode says that a worktree's last pull took another machine's record, and left its code or was undone.
type LeftCode struct {
	Machine string `json:"machine"`
	// Since is the time of the last code that both machines had, and zero if that is not known.
	Since time.Time `json:"since"`
}

func leftPath(store *port.Store, worktree string) string {
	return store.Path(port.Carry, "left-"+worktree+".json")
}

// NoteLeft remembers what a pull has left, or with nil that it left nothing.
func NoteLeft(store *port.Store, worktree string, left *LeftCode) error {
	if left == nil {
		if err := os.Remove(leftPath(store, worktree)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.Marshal(left)
	if err != nil {
		return err
	}
	return atomicfile.Write(leftPath(store, worktree), 0o600, data)
}

// LeftOn returns the machine whose code the last pull did not restore, if it has newer events in any of the ports, or else "".
func LeftOn(store *port.Store, worktree string, ports []*timeline.Port) string {
	var left LeftCode
	if data, err := os.ReadFile(leftPath(store, worktree)); err != nil || json.Unmarshal(data, &left) != nil {
		return ""
	}
	wentOn := func(e *timeline.Event) bool { return e.Machine == left.Machine && e.CreatedAt.After(left.Since) }
	if slices.ContainsFunc(ports, func(p *timeline.Port) bool { return slices.ContainsFunc(p.Events, wentOn) }) {
		return left.Machine
	}
	return ""
}
