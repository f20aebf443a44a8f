package main

import (
	"strings"
	"testing"
)

// With a plugin and setup together, each of Copilot CLI's events comes twice, and those of two events may alternate.
func TestRepeatsThatAlternateAreRecordedOnce(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "Fix the total")
	start := object{"sessionId": "s", "cwd": w.dir, "timestamp": 1798523307730, "source": "new"}
	prompt := object{"sessionId": "s", "cwd": w.dir, "timestamp": 1798523308001, "prompt": "Leave the test alone"}
	for _, payload := range []object{start, prompt, start, prompt} {
		hook := w.command(program, "hook", "copilot")
		hook.Stdin = strings.NewReader(string(marshal(payload)))
		must(t, hook.Run())
	}
	if timeline := w.stateport("timeline", "--all"); strings.Count(timeline, "Leave the test alone") != 1 {
		t.Errorf("want the prompt once in:\n%s", timeline)
	}
}
