//go:build agents

package agents

import (
	"path/filepath"
	"strings"
	"testing"
)

const (
	request = "Make total add the two prices"
	check   = "node --test"
)

// unfinished is work that leaves a file edited and a check failing, then ends so.
func unfinished(root string, ending step) []step {
	file := filepath.Join(root, "src", "price.js")
	return []step{read(file), edit{file, "  a - b;", "  a * b;"}, shell(check), ending}
}

// capsuleIn returns the capsule of a model request, which must have just one.
func (w *world) capsuleIn(text string) string {
	w.Helper()
	const first, last = "# Continue: ", "Record as you go"
	if n := strings.Count(text, first); n != 1 {
		w.Fatalf("the request holds %d capsules; the timeline is:\n%s", n, w.run(w.project, "stateport", "timeline", "--all"))
	}
	_, rest, _ := strings.Cut(text, first)
	capsule, _, whole := strings.Cut(rest, last)
	if !whole {
		w.Fatalf("the capsule is cut short:\n%.2000s", capsule)
	}
	w.Log(capsule)
	return capsule
}

func (w *world) wantIn(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text[max(len(text)-4000, 0):])
		}
	}
}

// wantUnfinishedWork checks a request for what first did before it met that ending.
func (w *world) wantUnfinishedWork(text string, first *client, ending step) {
	w.Helper()
	cause := "cut off in mid-turn"
	if ending == (usageLimit{}) && first != gemini { // whose transcript does not say
		cause = "cut off by a usage limit"
	}
	capsule := w.capsuleIn(text)
	w.wantIn(capsule, request, "FAILING `"+check+"`", cause)
	_, files, _ := strings.Cut(capsule, "## Files touched\n")
	files, _, _ = strings.Cut(files, "\n")
	w.wantIn(files, "src/price.js")
}

func (w *world) wantStillAtWork(c *client, dir string) {
	w.Helper()
	if capsule := w.run(dir, "stateport", "capsule"); strings.Contains(capsule, "cut off") {
		w.Errorf("%s is still at work, but the capsule is:\n%s", c, capsule)
	}
}

// handOff starts both clients in folder, below root.
func (w *world) handOff(first, second *client, root, folder string, ending step) {
	w.Helper()
	dir := filepath.Join(root, folder)
	w.beforeKill = func() { w.wantStillAtWork(first, dir) }
	w.converse(first, dir, request, unfinished(root, ending)...)
	w.wantUnfinishedWork(w.converse(second, dir, "continue", say("Done."))[0], first, ending)
}

// after returns the client n places after the i-th, going round.
func after(i, n int) *client { return clients[(i+n)%len(clients)] }

// Gemini CLI's terminal interface does not wait for a start hook, as it does headless.
func TestHandOffToATerminal(t *testing.T) {
	t.Parallel()
	for i, second := range clients {
		t.Run(second.name, func(t *testing.T) {
			w, first := newWorld(t), after(i, 1)
			w.run(w.project, "stateport", "setup")
			w.converse(first, w.project, request, unfinished(w.project, usageLimit{})...)
			requests := w.inTerminal(second, w.project, []string{second.name, second.interactive, "continue"}, say("Done."))
			w.wantUnfinishedWork(requests[0], first, usageLimit{})
		})
	}
}

func TestHandOffInASubFolder(t *testing.T) {
	t.Parallel()
	for i, first := range clients {
		t.Run(first.name, func(t *testing.T) {
			w, second := newWorld(t), after(i, 1)
			w.run(filepath.Join(w.project, "src"), "stateport", "setup")
			if first == gemini || second == gemini {
				// In a sub-folder it reads none of the project's settings.
				w.run(w.project, "stateport", "setup", "gemini", "--scope", "user")
			}
			w.handOff(first, second, w.project, "src", hang{})
		})
	}
}

func TestHandOffInALinkedWorktree(t *testing.T) {
	t.Parallel()
	for i, first := range clients {
		t.Run(first.name, func(t *testing.T) {
			w := newWorld(t)
			linked := w.addWorktree()
			w.run(w.project, "stateport", "setup")
			w.handOff(first, after(i, 2), linked, ".", usageLimit{})
		})
	}
}

func TestEveryScopeAtOnceGivesOneCapsule(t *testing.T) {
	t.Parallel()
	for _, c := range allClients {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			for _, scope := range []string{"local", "project", "user"} {
				w.run(w.project, "stateport", "setup", c.name, "--scope", scope)
			}
			w.run(w.project, "stateport", "start", "Fix the total")
			w.capsuleIn(w.converse(c, w.project, request, shell(check), say("It fails."))[1])
			seen := map[string]int{}
			for _, event := range w.timeline(w.project) {
				seen[event.Type]++
			}
			if seen["prompt"] != 1 || seen["reply"] != 1 {
				t.Errorf("recorded %v, want one prompt and one reply", seen)
			}
		})
	}
}

// Stateport is installed only after the agent was cut off.
func TestRescueByImport(t *testing.T) {
	t.Parallel()
	for _, c := range allClients {
		t.Run(c.String(), func(t *testing.T) {
			w, ending := newWorld(t), step(usageLimit{})
			if c == copilot || c == opencode1 || c == qwen { // they retry for minutes
				ending = hang{}
			}
			w.converse(c, w.project, request, unfinished(w.project, ending)...)
			w.run(w.project, "stateport", "import")
			w.wantUnfinishedWork(w.run(w.project, "stateport", "capsule"), c, ending)
		})
	}
}
