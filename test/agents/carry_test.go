//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// otherMachine returns a fresh clone of a remote, with a home folder of its own that has only git's and the shell's settings.
func (w *world) otherMachine(remote string) *world {
	other := &world{T: w.T, home: w.home + "-other", tmp: w.tmp, project: w.project + "-other"}
	other.worktrees = []string{other.project}
	for _, variable := range w.env {
		other.env = append(other.env, strings.ReplaceAll(variable, w.home, other.home))
	}
	for _, name := range []string{".profile", ".gitconfig"} {
		content, err := os.ReadFile(filepath.Join(w.home, name))
		w.check(err)
		w.write(filepath.Join(other.home, name), string(content))
	}
	other.run(other.home, "git", "clone", "-q", remote, other.project)
	return other
}

func TestHandOffToAnotherMachine(t *testing.T) {
	t.Parallel()
	for i, first := range clients {
		t.Run(first.name, func(t *testing.T) {
			laptop := newWorld(t)
			remote := laptop.project + ".git"
			laptop.run(laptop.project, "git", "clone", "-q", "--bare", ".", remote)
			laptop.run(laptop.project, "git", "remote", "add", "origin", remote)
			laptop.run(laptop.project, "stateport", "setup")
			laptop.converse(first, laptop.project, request, unfinished(laptop.project, usageLimit{})...)
			laptop.run(laptop.project, "stateport", "push")

			desktop := laptop.otherMachine(remote)
			set := desktop.command(desktop.project, "stateport", "key", "--set")
			set.Stdin = strings.NewReader(laptop.run(laptop.project, "stateport", "key"))
			desktop.check(set.Run())
			desktop.run(desktop.project, "stateport", "setup")
			desktop.run(desktop.project, "stateport", "pull")

			// The edit can be made only if the first client's is in place.
			file := filepath.Join(desktop.project, "src", "price.js")
			requests := desktop.converse(after(i, 1), desktop.project, "continue", read(file), edit{file, "  a * b;", "  a + b;"}, shell(check), say("Done."))
			desktop.wantUnfinishedWork(requests[0], first, usageLimit{})
			desktop.run(desktop.project, "stateport", "push")

			laptop.run(laptop.project, "stateport", "pull")
			laptop.wantIn(laptop.run(laptop.project, "git", "diff"), "+  a + b;")
			laptop.wantIn(laptop.run(laptop.project, "stateport", "capsule"), request, "FRESH `"+check+"`", "seen on")
		})
	}
}
