//go:build agents

package agents

import (
	"path/filepath"
	"strings"
	"testing"
)

// Two clients work in one checkout. One meets a usage limit, and the other goes on after that.
func TestAThirdClientContinuesTheOneThatWasStopped(t *testing.T) {
	t.Parallel()
	const otherRequest = "Give the shop a dark theme"
	for i, stopped := range clients {
		t.Run(stopped.name, func(t *testing.T) {
			w, neighbour, third := newWorld(t), after(i, 1), after(i, 2)
			theme, price := filepath.Join(w.project, "theme.css"), filepath.Join(w.project, "src", "price.js")
			w.write(theme, "body {\n  color: black;\n}\n")
			w.run(w.project, "stateport", "setup")

			paused := pause{make(chan struct{}), make(chan struct{}), edit{theme, "  color: black;", "  color: white;"}}
			other := w.start(neighbour, w.project, []string{neighbour.headless, otherRequest}, []step{read(theme), paused, hang{}})
			if !other.await(paused.reached) {
				t.Fatalf("%s exited:\n%s", neighbour, &other.output)
			}
			w.converse(stopped, w.project, request, unfinished(w.project, usageLimit{})...)
			close(paused.resume)
			if !other.await(other.model.hung) {
				t.Fatalf("%s exited:\n%s", neighbour, &other.output)
			}

			briefing := w.converse(third, w.project, "continue", read(price), edit{price, "  a * b;", "  a + b;"}, shell(check), say("It adds them now."))[0]
			w.wantUnfinishedWork(briefing, stopped, usageLimit{})
			capsule := w.capsuleIn(briefing)
			if !strings.HasPrefix(capsule, request) || strings.Contains(capsule, "User: "+otherRequest) {
				t.Errorf("the capsule is not on the work of %s alone", stopped)
			}
			w.wantIn(capsule, otherRequest, "still running")

			// The third client's work belongs to the thread that it continued.
			w.wantIn(w.run(w.project, "stateport", "capsule"), "# Continue: "+request, "It adds them now.", "FRESH `"+check+"`")
			w.wantOnce(neighbour, otherRequest, "Edited theme.css")
		})
	}
}

// The inner client's shell has the variables of both.
func TestCodexInsideClaudeCodeIsRecordedAsCodex(t *testing.T) {
	const errand = "Run the tests and report"
	w := newWorld(t)
	w.run(w.project, "stateport", "setup")
	_, w.env = w.serve(codex, []step{shell("stateport mark -t decision Keep prices in cents"), shell(check), say("They fail.")})
	startCodex := useTool{"Bash", object{"command": "codex exec '" + errand + "' </dev/null", "timeout": patience.Milliseconds()}}
	requests := w.converse(claude, w.project, request, startCodex, shell("stateport mark -t decision Leave the test alone"), say("Codex says that they fail."))
	w.wantIn(requests[1], "They fail.")

	w.wantOnce(codex, "Keep prices in cents", check)
	w.wantOnce(claude, request, "Leave the test alone")
	capsule := w.run(w.project, "stateport", "capsule")
	w.wantIn(capsule, "# Continue: "+request, "Keep prices in cents", "FAILING `"+check+"`")
	if strings.Contains(capsule, "User: "+errand) {
		t.Errorf("one agent's errand for another was taken for the user's word:\n%s", capsule)
	}
}
