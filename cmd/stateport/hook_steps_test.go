package main

import (
	"strings"
	"testing"
)

func TestALineThatFailsOutsideItsCheckReadsAsFailed(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("setup", "claude")
	c := w.chat("claude")
	c.open("Ship the fix for the totals")
	c.shell("go vet ./... | tail -3; ./deploy.sh", "no such host")
	c.logCall("Bash", object{"command": "rm -r data"})
	c.limit()
	says(t, w.stateport("capsule"), "ran `go vet ./... | tail -3; ./deploy.sh` (failed)", "asked to run `rm -r data` (no result was seen)")
	says(t, w.stateport("timeline", "--dialogue"), "Asked to run `rm -r data`")
}

func TestAShellLineEditsOnlyWhatChangedWhileItRan(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("setup", "claude")
	w.git("switch", "-qc", "theirs")
	w.write("theirs.txt", "a teammate's\n")
	w.git("add", "theirs.txt")
	w.git("commit", "-qm", "Theirs")
	w.git("switch", "-q", "-")
	c := w.chat("claude")
	c.open("Generate the client for the API")
	w.write("mine.txt", "the person's\n")
	c.shell("./generate", "", func() { w.write("client.txt", "generated\n") })
	c.shell("./update", "", func() { w.git("merge", "-q", "theirs") })
	if timeline := w.stateport("timeline", "--all"); !strings.Contains(timeline, "Edited client.txt in the shell") || strings.Count(timeline, "Edited") != 1 {
		t.Errorf("want the one edit in:\n%s", timeline)
	}
}
