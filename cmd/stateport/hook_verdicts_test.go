package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stateport/stateport/capsule"
)

const (
	goPassed = "ok  \tshop\t0.1s"
	goFailed = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:3: got -1, want 5\nFAIL\nFAIL\tshop\t0.1s\nFAIL"
)

// exitsZero reports a command that exits 0 with that response.
func (c *chat) exitsZero(tool string, input, response object) (id string) {
	c.t.Helper()
	id = c.logCall(tool, input)
	fields := object{"tool_name": tool, "tool_input": input, "tool_use_id": id}
	c.hook("PreToolUse", fields)
	fields["tool_response"] = response
	c.hook("PostToolUse", fields)
	c.logResult(id, response["stdout"].(string))
	return id
}

func (c *chat) prints(line, output string) {
	c.t.Helper()
	c.exitsZero("Bash", object{"command": line}, object{"stdout": output})
}

// inBackground starts a command, and returns the way to end it.
func (c *chat) inBackground(line string) (finish func(summary, output string)) {
	c.t.Helper()
	id := c.exitsZero("Bash", object{"command": line, "run_in_background": true}, object{"stdout": "", "backgroundTaskId": "b1"})
	return func(summary, output string) {
		file := filepath.Join(c.t.TempDir(), "b1.output")
		must(c.t, os.WriteFile(file, []byte(output), 0o600))
		c.log("user", fmt.Sprintf("<task-notification>\n<tool-use-id>%s</tool-use-id>\n<output-file>%s</output-file>\n<status>%s</status>\n"+
			"<summary>Background command \"Look for exit code 7\" %s</summary>\n</task-notification>", id, file, strings.Fields(summary)[0], summary))
		c.reply("It has ended.")
	}
}

// states lists the capsule's checks, oldest first.
func (w *workspace) states() string {
	w.t.Helper()
	var made struct{ Checks []capsule.Check }
	w.decode(&made, "capsule", "--json")
	var states []string
	for _, check := range made.Checks {
		states = append(states, strings.Join(append([]string{string(check.State)}, check.ChangedFiles...), " "))
	}
	return strings.Join(states, ", ")
}

func TestJudgingOfChecks(t *testing.T) {
	t.Parallel()
	const test = "go test ./..."
	for _, tt := range []struct {
		name, want string
		story      func(c *chat)
	}{
		{"a pass behind tail", "fresh", func(c *chat) {
			c.shell(test, goFailed)
			c.prints(test+" 2>&1 | tail -20", goPassed)
			c.reply("Done.")
			says(c.t, c.stateport("capsule"), "FRESH `go test ./...` passed on this code (read from its output).")
		}},
		{"a failure behind head", "failing", func(c *chat) {
			c.prints(test+" | head", goFailed)
			says(c.t, c.stateport("capsule"), "FAILING `go test ./...` failed (read from its output). That was before this work changed anything. Failed: `TestTotal: cart_test.go:3: got -1, want 5`")
		}},
		{"output that the host cut short", "unknown", func(c *chat) {
			c.exitsZero("Bash", object{"command": test + " | cat"}, object{"stdout": goPassed, "persistedOutputPath": "/tmp/rest"})
		}},
		{"PowerShell", "fresh", func(c *chat) {
			c.exitsZero("PowerShell", object{"command": `go test .\... 2>&1 | Select-Object -Last 20`}, object{"stdout": goPassed + "\r\n"})
		}},
		{"a chain that failed without saying where", "failing, failing", func(c *chat) {
			c.shell("make lint && make test", "oops")
			says(c.t, c.stateport("status"), "make lint && make test\n", "!more check")
		}},
		{"a wider pass", "fresh", func(c *chat) {
			c.shell("go test -run TestTotal -v .", goFailed)
			c.shell(test, "")
		}},
		{"a kill during the next run", "failing", func(c *chat) {
			c.shell(test, goFailed)
			c.logCall("Bash", object{"command": test})
			c.chat("claude").start("startup")
		}},
		{"a pass in the background", "fresh", func(c *chat) {
			finish := c.inBackground(test + " | tail")
			c.reply("Waiting.")
			finish("completed (exit code 0)", goPassed)
		}},
		{"an edit during a run in the background", "stale a.txt", func(c *chat) {
			finish := c.inBackground(test)
			c.edit("a.txt")
			finish("completed (exit code 0)", goPassed)
		}},
		{"a failure in the background", "failing", func(c *chat) {
			c.inBackground(test)("failed with exit code 1", goFailed)
			says(c.t, c.stateport("capsule"), "exited 1. That was before this work changed anything. Failed: `TestTotal")
		}},
		{"a run in the background that was stopped", "unknown", func(c *chat) { c.inBackground(test)("killed", goPassed) }},

		{"an ignored file edited after the run", "stale .env", func(c *chat) { c.shell(test, ""); c.edit(".env") }},
		{"an ignored file edited before the run", "fresh", func(c *chat) { c.edit(".env"); c.shell(test, "") }},
		{"an ignored file edited during the run", "stale .env", func(c *chat) { c.shell(test, "", func() { c.chat("claude").edit(".env") }) }},
		{"an ignored file written in the shell", "stale .env", func(c *chat) {
			c.shell(test, "")
			c.shell("echo A=1 >> .env", "", func() { c.write(".env", "A=1") })
		}},
		{"an ignored file written earlier on the line", "fresh", func(c *chat) {
			c.shell("cp .env.example .env && "+test, "", func() { c.write(".env", "A=1") })
		}},
		{"another agent's new file, written in the shell", "stale data.json", func(c *chat) {
			c.shell(test, "", func() { c.chat("claude").shell("echo 1 > data.json", "", func() { c.write("data.json", "1") }) })
		}},
		{"another agent's edit during the run, undone", "stale a.txt", func(c *chat) {
			c.shell(test, "", func() { c.chat("claude").edit("a.txt") })
			must(c.t, os.Remove(filepath.Join(c.dir, "a.txt")))
		}},
		{"a cd that failed", "", func(c *chat) {
			c.shell("cd pay && "+test, "bash: line 1: cd: pay: No such file or directory")
			c.reply("There is no such folder.")
		}},
		{"an edit that was undone", "fresh", func(c *chat) {
			c.shell(test, "")
			c.edit("a.txt")
			must(c.t, os.Remove(filepath.Join(c.dir, "a.txt")))
		}},
		{"the run's own output", "fresh", func(c *chat) { c.shell(test, "", func() { c.write("cover.out", "x") }) }},
		{"another agent's new file", "stale data.json", func(c *chat) { c.shell(test, "", func() { c.chat("claude").edit("data.json") }) }},
		{"a new source file", "stale new.go", func(c *chat) { c.shell(test, "", func() { c.write("new.go", "x") }) }},
		{"a formatter that changed nothing", "fresh", func(c *chat) { c.shell("make fmt && "+test, "") }},
		{"a formatter that changed something", "unknown", func(c *chat) { c.shell("make fmt && "+test, "", func() { c.write("README.md", "x") }) }},
		{"a failure behind source", "stale, failing", func(c *chat) {
			c.shell("sh test.sh", "")
			c.shell("source .env && ./test.sh", "no")
			says(c.t, c.stateport("capsule"), "STALE `sh test.sh` passed, but `source .env && ./test.sh` has failed since.")
		}},
		{"a pass in a folder that is not known", "unknown", func(c *chat) { c.shell(`cd "$(mktemp -d)" && `+test, "") }},
		{"another worktree", "", func(c *chat) {
			c.git("worktree", "add", "-q", "trees/side")
			for _, line := range []string{"make -C trees/side test", "go test ./trees/side/...", "cd trees/side && " + test, "npm --prefix / test", "uv run --directory trees/side pytest"} {
				c.shell(line, "")
			}
		}},
		{"two secrets", "failing, fresh", func(c *chat) {
			c.shell("API_TOKEN=Zq81mvLw0aPx72Kd "+test, "no")
			c.shell("API_TOKEN=Hn35ctRy9bUe46Js "+test, "")
		}},
		{"the cache deleted during the run", "fresh", func(c *chat) {
			c.shell(test, "", func() { must(c.t, os.RemoveAll(filepath.Join(c.dir, ".stateport", "cache"))) })
		}},
		{"something forgotten during the run", "fresh", func(c *chat) {
			c.write("uncommitted.txt", "only in the run's snapshot")
			c.shell(test, "", func() { c.stateport("forget", "evt-0002") })
			c.write("uncommitted.txt", "changed")
			says(c.t, c.states(), "stale uncommitted.txt")
			c.write("uncommitted.txt", "only in the run's snapshot")
		}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			w.write(".gitignore", ".env\ntrees\n")
			c := w.chat("claude")
			c.open("Fix the total")
			tt.story(c)
			if got := w.states(); got != tt.want {
				t.Errorf("got %q, want %q in:\n%s", got, tt.want, w.stateport("capsule"))
			}
		})
	}
}

func TestARoomsCapsuleKnowsOfLaterEdits(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Fix the total")
	c.shell("go test", "")
	c.edit("a.go")
	w.stateport("room")
	frozen, _ := filepath.Glob(filepath.Join(w.dir, ".stateport", "rooms", "*", "capsule.generic.md"))
	text, err := os.ReadFile(frozen[0])
	must(t, err)
	says(t, string(text), "STALE `go test` passed, but a.go has changed")
}

func TestListShowsChecksThatCapsulesNoLongerDo(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for _, argument := range []string{"--version", "--exec-path", "--html-path"} {
		w.stateport("start", "Try "+argument)
		w.stateport("run", "--", "git", argument)
		w.stateport("end", "--done")
	}
	says(t, w.stateport("list", "checks"), "git --version", "git --exec-path", "git --html-path")
}
