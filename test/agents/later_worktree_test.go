//go:build agents

package agents

import (
	"strings"
	"testing"
)

// Either a client records in a worktree that was added after setup, or status says what makes it.
func TestAWorktreeAddedAfterSetup(t *testing.T) {
	t.Parallel()
	for _, c := range allClients {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup", c.name)
			linked := w.addWorktree()
			if _, command, told := strings.Cut(w.run(linked, "stateport", "status"), "run: stateport "); told {
				command, _, _ = strings.Cut(command, "\n")
				w.run(linked, "stateport", strings.Fields(command)...)
			}
			w.converse(c, linked, request, say("Done."))
			w.wantIn(w.run(linked, "stateport", "capsule"), request)
		})
	}
}
