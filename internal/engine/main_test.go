package engine

import (
	"log"
	"os"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/cache"
	"github.com/stateport/stateport/port"
)

var testTime = time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)

// TestMain gives the tests a home of their own.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "stateport-home-")
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		if err := os.Setenv(name, home); err != nil {
			log.Fatal(err)
		}
	}
	status := m.Run()
	if err := os.RemoveAll(home); err != nil {
		log.Print(err)
	}
	os.Exit(status)
}

// open returns an engine for a store, as a new request would have it.
func open(t testing.TB, store *port.Store, mode cache.Mode) *Engine {
	t.Helper()
	e, err := Open(Options{Dir: store.Root(), Cache: mode, Now: func() time.Time { return testTime }})
	must(t, err)
	t.Cleanup(e.ports.Close)
	return e
}
