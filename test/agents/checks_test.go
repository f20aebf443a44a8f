//go:build agents

package agents

import (
	"path/filepath"
	"testing"
)

func TestResultsAreReadBehindAPipe(t *testing.T) {
	t.Parallel()
	for _, c := range allClients {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.write(filepath.Join(w.project, "Makefile"), "lint:\n\t@echo 'src/a.ts(1,2): error TS2304: No such name.'; false\n")
			w.write(filepath.Join(w.project, "src", "price.js"), "exports.total = (a, b) => a + b;\n")
			w.run(w.project, "stateport", "setup", c.name)
			w.converse(c, w.project, request, shell(check+" 2>&1 | tail -20"), shell("make lint 2>&1 | tail -5"), say("Done."))
			w.wantIn(w.run(w.project, "stateport", "capsule"),
				"FRESH `node --test` passed on this code (read from its output)",
				"FAILING `make lint` failed (read from its output). That was before this work changed anything. Failed: `src/a.ts(1,2): TS2304: No such name.`")
		})
	}
}

func TestChecksInTheBackgroundGetTheirResults(t *testing.T) {
	w := newWorld(t)
	w.write(filepath.Join(w.project, "lint.sh"), "sleep 1\n")
	w.run(w.project, "stateport", "setup", claude.name)
	inBackground := func(line string) step { return useTool{"Bash", object{"command": line, "run_in_background": true}} }
	w.converse(claude, w.project, request,
		inBackground(check+" 2>&1 | tail -20; touch "+w.tmp+"/1"), inBackground("sh lint.sh"),
		shell("until [ -e "+w.tmp+"/1 ]; do sleep 0.2; done; sleep 2"), say("They have ended."))
	w.wantIn(w.run(w.project, "stateport", "capsule"), "FAILING `node --test` failed (read from its output)", "FRESH `sh lint.sh`")
}
