// Package heartbeat keeps when each host last ran its hook and what last went
// wrong, since a hook itself can tell nobody.
package heartbeat

import (
	"time"

	"github.com/stateport/stateport/internal/cache/memo"
	"github.com/stateport/stateport/port"
)

// Beat is one run of a hook.
type Beat struct {
	At time.Time `json:"at"`
	// Event is the host's name for the occasion, such as SessionStart.
	Event string `json:"event,omitempty"`
	// Through says what ran the hook, if the host's own settings did not: "its plugin", or "the hooks of claude".
	Through string `json:"through,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Last returns a host's last run, which may be a minute behind, and its last run
// that had an error. Each is zero if there was none since the cache was cleared.
func Last(store *port.Store, host string) (run, failure Beat) {
	if store.Trusts(port.Cache) {
		run, _ = shelf(store).Load(host)
		failure, _ = shelf(store).Load(host + " failure")
	}
	return run, failure
}

// Record notes a run in a store that is the user's own.
func Record(store *port.Store, host string, beat Beat) error {
	if beat.Error != "" {
		if err := shelf(store).Save(host+" failure", beat); err != nil {
			return err
		}
	} else if last, _ := shelf(store).Load(host); last.Error == "" && beat.At.Sub(last.At).Abs() < time.Minute {
		return nil
	}
	return shelf(store).Save(host, beat)
}

func shelf(store *port.Store) memo.Shelf[Beat] { return memo.Shelf[Beat]{Store: store, Name: "hooks"} }
