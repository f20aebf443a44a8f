//go:build agents

package agents

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type event struct{ Type, Text, Claim string }

// ask decodes what a command of Stateport's prints with --json.
func (w *world) ask(into any, dir string, args ...string) {
	w.Helper()
	out, err := w.command(dir, "stateport", append(args, "--json")...).Output()
	w.check(err)
	w.check(json.Unmarshal(out, into))
}

func (w *world) timeline(dir string) []event {
	w.Helper()
	var timeline struct{ Events []event }
	w.ask(&timeline, dir, "timeline")
	return timeline.Events
}

type authoredEvent struct{ UID, Type, Text, Author string }

// allEvents returns the events of every port, each once.
func (w *world) allEvents() (all []authoredEvent) {
	w.Helper()
	var ports struct {
		Items []struct {
			ID string `json:"port_id"`
		}
	}
	w.ask(&ports, w.project, "list", "ports")
	for _, port := range ports.Items {
		var timeline struct{ Events []authoredEvent }
		w.ask(&timeline, w.project, "timeline", "--all", port.ID)
		for _, e := range timeline.Events {
			if !slices.Contains(all, e) { // a port also lists what it inherits
				all = append(all, e)
			}
		}
	}
	return all
}

func (w *world) wantEvent(dir string, want event, lastRequest string) {
	w.Helper()
	if events := w.timeline(dir); !slices.Contains(events, want) {
		w.Errorf("%v is missing from %v; the model last read:\n%s", want, events, lastRequest[max(len(lastRequest)-2000, 0):])
	}
}

// The clients run headless, so nobody is there to approve the call.
func TestMCPCall(t *testing.T) {
	t.Parallel()
	for _, c := range allClients {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			linked := w.addWorktree()
			w.run(linked, "stateport", "setup")
			requests := w.converse(c, linked, request, callTool{"mark", object{"type": "decision", "text": "Keep prices in cents"}}, say("Noted."))
			w.wantEvent(linked, event{"decision", "Keep prices in cents", "agent-authored"}, requests[1])
			w.wantOnce(c, "Keep prices in cents")
		})
	}
}

// In a linked worktree the store is outside the agent's workspace.
func TestLaunch(t *testing.T) {
	t.Parallel()
	for _, c := range allClients {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			linked := w.addWorktree()
			w.run(linked, "stateport", "setup")
			w.run(linked, "stateport", "start", request)
			w.run(linked, "stateport", "mark", "-t", "next", `Read @src/price.js, then quote "$HOME" as 'it' is`)
			w.run(linked, "stateport", "end")

			requests := w.inTerminal(c, linked, []string{"stateport", "continue", "--for", c.name, "--launch"},
				shell("stateport mark -t decision Keep prices in cents"), say("Noted."))
			w.wantIn(w.capsuleIn(requests[0]), request, `@src/price.js, then quote "$HOME" as 'it' is`)
			if strings.Contains(requests[0], "exports.total") {
				t.Error("a recorded note made the client attach a file")
			}
			w.wantEvent(linked, event{"decision", "Keep prices in cents", "agent-authored"}, requests[1])
			w.wantOnce(c, "Keep prices in cents")
			if events := w.timeline(linked); slices.ContainsFunc(events, func(e event) bool { return e.Type == "prompt" }) {
				t.Errorf("the capsule was taken for the user's prompt: %v", events)
			}
		})
	}
}

// Started in a sub-folder, Codex cannot write the store from its shell.
func TestSandboxRefusal(t *testing.T) {
	w := newWorld(t)
	w.run(w.project, "stateport", "setup")
	requests := w.converse(codex, filepath.Join(w.project, "src"), request,
		shell("stateport mark Keep prices in cents"), shell("stateport run -- "+check), say("It fails."))
	w.wantIn(requests[1], "mcp__stateport__mark")
	runs := slices.DeleteFunc(w.timeline(w.project), func(e event) bool { return !strings.Contains(e.Text, check) })
	if len(runs) != 1 {
		t.Errorf("the check was recorded as %v, want once", runs)
	}
	w.wantIn(w.run(w.project, "stateport", "capsule"), "FAILING `"+check+"`")
}
