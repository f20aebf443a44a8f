package main

import (
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// withClock returns the workspace as seen with a clock that is so far ahead.
func (w *workspace) withClock(ahead time.Duration) *workspace {
	now := "STATEPORT_NOW=" + time.Now().Add(ahead).Format(time.RFC3339Nano)
	return &workspace{t: w.t, dir: w.dir, env: append(slices.Clone(w.env), now)}
}

func TestWhatHappensAfterTheClockStepsBackComesLater(t *testing.T) {
	t.Parallel()
	for _, hint := range []string{"kept", "lost"} {
		w := newWorkspace(t)
		fast := w.withClock(10 * time.Minute)
		w.git("config", "test.ready", "true")
		fast.stateport("start", "One")
		fast.stateport("run", "--", "git", "config", "test.ready")
		fast.stateport("end", "--next", "The old step")
		if hint == "lost" {
			w.remove(".stateport/state.json")
		}
		w.git("config", "--unset", "test.ready")
		w.stateport("start", "Two")
		w.exits(1, "run", "--", "git", "config", "test.ready")
		w.stateport("end", "--next", "The new step")
		says(t, w.stateport("capsule"), "FAILING", "!FRESH", "The new step")
	}
}

func TestAClockThatJumpsAheadUsesUpOneDayOfTheSnapshots(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	w := newWorkspace(t)
	w.write(".stateport/config.toml", "snapshot_days = 2\n")
	w.stateport("start", "Totals")
	first := w.portTitled("Totals") // a rewind makes another of that title
	w.write("totals.go", "first")
	w.stateport("mark", "one")
	w.write("totals.go", "second")
	for range 50 { // with so many the objects are packed, and are not spared for being new
		w.write(filepath.Join("more", time.Now().Format("150405.000000000")), time.Now().String())
	}
	w.withClock(400*day).stateport("mark", "two")
	w.withClock(400*day).stateport("doctor", "--fix")
	says(t, w.rewound("evt-2", "totals.go"), "first")
	w.stateport("end", "--next", "on")
	for _, days := range []time.Duration{402, 404} {
		w.withClock(days*day).stateport("doctor", "--fix")
	}
	says(t, w.exits(1, "continue", first, "--from", "evt-2", "--worktree", filepath.Join(t.TempDir(), "back")), "expired")
}
