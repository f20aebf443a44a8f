package port

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/timeline"
)

const forgottenText = "[forgotten]"

// Forget erases the content of a port's events with those UIDs, keeping their
// ids, types and times. It is the one write to a paused port, and [Writer.ClearCache] must
// follow it. It reports whether a file that git carries was among those rewritten.
func (w *Writer) Forget(portID string, uids []string) (shared bool, err error) {
	w.opened.doc = nil
	w.sweep()
	own, err := forgetIn(w.path(portID), portID, uids, privateFile)
	if err != nil {
		return false, err
	}
	copied, err := forgetIn(w.store.SharedPath(portID), portID, uids, 0o644)
	shared = copied || own && w.store.cameThroughGit(portsDir, fileName(portID))
	return shared, errors.Join(err, w.forgetInBackup(portID), w.store.dropRoomsAside())
}

// ClearCache removes the cache. Readers take no lock, and may be adding to it, though nothing that has been forgotten.
func (w *Writer) ClearCache() (err error) {
	const tries = 20
	for range tries {
		if err = os.RemoveAll(w.store.Path(Cache)); err == nil {
			break
		}
	}
	return err
}

func forgetIn(path, portID string, uids []string, mode fs.FileMode) (changed bool, err error) {
	doc, _, err := openPort(path, portID)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	err = doc.rewrite(func(_ int, event *object) error {
		var uid, text string
		if !event.get("uid", &uid) || !slices.Contains(uids, uid) {
			return nil
		}
		changed = true
		// The header repeats the intent as its title, and in version 1 the next step too.
		for _, key := range []string{"title", "next_action"} {
			var repeated string
			if event.get("text", &text) && doc.header.get(key, &repeated) && repeated == text {
				doc.header.set(key, forgottenText)
			}
		}
		erase(event)
		return nil
	})
	if err != nil || !changed {
		return false, err
	}
	return true, atomicfile.Write(path, mode, doc.parts()...)
}

// erase keeps only the members that are known to hold none of the user's text.
func erase(event *object) {
	var snapshot timeline.Snapshot
	hasSnapshot := event.get("snapshot", &snapshot)
	*event = slices.DeleteFunc(*event, func(m member) bool {
		return !slices.Contains([]string{"event_id", "uid", "type", "text", "claim", "created_at", "author", "conversation", "supersedes", "withdraws", "undoes", "links", "via", "source", "update"}, m.key)
	})
	event.set("text", forgottenText)
	event.set("forgotten", true)
	if hasSnapshot {
		event.set("snapshot", snapshot)
	}
}
