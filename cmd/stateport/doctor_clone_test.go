package main

import (
	"path/filepath"
	"testing"
)

func TestDoctorFindsNoErrorInATeammatesClone(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("setup", "claude")
	w.stateport("start", "Invoices")
	w.stateport("end", "--next", "Round the totals")
	w.stateport("share")
	w.git("add", ".")
	w.git("commit", "-qm", "Share the work")
	clone := &workspace{t: t, dir: filepath.Join(t.TempDir(), "clone"), env: environment(t.TempDir())}
	w.git("clone", "-q", ".", clone.dir)
	says(t, clone.stateport("doctor"), "hook-not-set-up", "stateport setup claude", "!hook-incomplete")
}
