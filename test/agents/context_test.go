//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A client compacts by itself when the model reports a full context.
func TestCapsuleAfterACompaction(t *testing.T) {
	t.Parallel()
	for _, c := range moreClients {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup", c.name)
			w.run(w.project, "stateport", "start", "Fix the total")
			mark := shell("stateport mark -t decision Keep prices in cents")
			var requests []string
			if c == copilot { // which counts the tokens itself
				w.converse(c, w.project, request, mark, say("Noted."))
				w.resume(c, w.project, "/compact", say(summary))
				requests = w.resume(c, w.project, "Go on", say("Done."))
			} else {
				requests = w.converse(c, w.project, request, mark, shell("cat src/price.js"), fillContext{}, shell("ls"), say("Done."))
			}
			last := requests[len(requests)-1]
			w.wantIn(last, "An aside.")
			w.wantIn(w.capsuleIn(last), "Keep prices in cents")
		})
	}
}

// What a subagent is told is not the user's word, and what it does is part of the work.
func TestSubagent(t *testing.T) {
	t.Parallel()
	const errand = "Run the tests and report"
	for c, spawn := range map[*client]useTool{
		copilot:   {"task", object{"agent_type": "task", "name": "tests", "description": "Test", "prompt": errand, "mode": "sync"}},
		opencode1: {"task", object{"subagent_type": "general", "description": "Test", "prompt": errand}},
		opencode2: {"subagent", object{"agent": "general", "description": "Test", "prompt": errand}},
		qwen:      {"agent", object{"subagent_type": "general-purpose", "description": "Test", "prompt": errand, "run_in_background": false}},
	} {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup")
			w.converse(c, w.project, request, spawn, shell(check), say("The errand is done."), say("It fails."))
			w.wantOnce(c, request, check, "It fails.")
			for _, e := range w.allEvents() {
				if strings.Contains(e.Text, errand) || strings.Contains(e.Text, "errand is done") {
					t.Errorf("the subagent's conversation was recorded: %v", e)
				}
			}
		})
	}
}

// A file that setup wrote may be committed, and meet a machine without Stateport.
func TestAgentsCarryOnWithoutStateport(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{copilot, pi, opencode2} {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup", c.name)
			bare := filepath.Join(w.tmp, "bare")
			w.check(os.Mkdir(bare, 0o755))
			w.check(os.Symlink(filepath.Join(os.Getenv(programsEnv), "node"), filepath.Join(bare, "node")))
			path := "PATH=" + bare + ":/usr/bin:/bin"
			w.write(filepath.Join(w.home, ".profile"), path+"\n") // the system's profile may add a folder where it is installed
			w.env = append(w.env, path)
			w.wantIn(w.converse(c, w.project, request, shell("command -v stateport || echo $((6*7)) missing"), say("Done."))[1], "42 missing")
		})
	}
}

// The script is the same for opencode.
func TestPiCarriesOnWhenStateportHangs(t *testing.T) {
	w := newWorld(t)
	w.run(w.project, "stateport", "setup", "pi")
	hanging, calls := filepath.Join(w.tmp, "stateport"), filepath.Join(w.tmp, "calls")
	w.check(os.WriteFile(hanging, []byte("#!/bin/sh\n[ $1 = hook ] || exit 1\necho call >> "+calls+"\nexec sleep 1000\n"), 0o755))
	w.env = append(w.env, "PATH="+w.tmp+":"+os.Getenv(programsEnv)+":/usr/bin:/bin")
	w.converse(pi, w.project, request, shell(check), say("It fails."))
	if made, _ := os.ReadFile(calls); string(made) != "call\n" {
		t.Errorf("the hook got %q, want one call", made)
	}
}
