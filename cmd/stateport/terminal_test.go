package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/text/term"
)

// terminal is a real shell in a real terminal: a tmux server of the test's own.
type terminal struct {
	*workspace
	socket string
}

// newTerminal skips the test unless tmux and the shell are installed.
func newTerminal(w *workspace, columns int, shell ...string) *terminal {
	w.t.Helper()
	for _, name := range []string{"tmux", shell[0]} {
		if _, err := exec.LookPath(name); err != nil {
			w.t.Skipf("%s is not installed", name)
		}
	}
	dir, err := os.MkdirTemp("", "tmux") // short, as a socket's path must be
	if err != nil {
		w.t.Fatal(err)
	}
	tty := &terminal{workspace: w, socket: filepath.Join(dir, "socket")}
	w.env = append(w.env, "LANG=C.UTF-8", "PS1=$ ", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	tty.tmux(append([]string{"new-session", "-d", "-x", strconv.Itoa(columns), "-y", "50", "env"}, shell...)...)
	w.t.Cleanup(func() {
		tty.tmux("kill-server")
		if err := os.RemoveAll(dir); err != nil {
			w.t.Error(err)
		}
	})
	tty.expect(`\S`)
	return tty
}

func (tty *terminal) tmux(args ...string) string {
	tty.t.Helper()
	return tty.output("tmux", append([]string{"-u", "-f", os.DevNull, "-S", tty.socket}, args...)...)
}

// press types a text, and then keys by their tmux names.
func (tty *terminal) press(text string, keys ...string) {
	tty.t.Helper()
	tty.tmux("send-keys", "-l", "--", text)
	if keys != nil {
		tty.tmux(append([]string{"send-keys"}, keys...)...)
	}
}

// expect waits until the screen matches, and returns it.
func (tty *terminal) expect(pattern string) string {
	tty.t.Helper()
	wanted := regexp.MustCompile("(?m)" + pattern)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		screen := tty.tmux("capture-pane", "-p")
		if wanted.MatchString(screen) {
			return screen
		}
		if time.Now().After(deadline) {
			tty.t.Fatalf("the screen does not match %#q:\n%s", pattern, strings.TrimSpace(screen))
		}
	}
}

func TestEndAsksInATerminal(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "Fix double charge")
	w.write("pay/retry.go", "key = order\n")
	w.stateport("mark", "-t", "decision", "Reuse the key")
	tty := newTerminal(w, 100, "sh")

	// Giving up half way leaves the port as it was.
	before := w.stateport("timeline", "--json")
	for _, key := range []string{"C-d", "C-c"} {
		tty.press("clear; stateport end", "Enter")
		tty.expect(`\AWhat changed\? .*\n  Edited pay/retry.go\n>\n*\z`)
		tty.press("Half an answer", "Enter")
		tty.expect(`What was decided\? .*\n  Reuse the key\n>`)
		tty.press("", key)
		tty.expect(`^\$\n*\z`)
		if after := w.stateport("timeline", "--json"); after != before {
			t.Fatalf("after %s the port is\n%s", key, after)
		}
	}

	tty.press("clear; stateport end; echo status $?", "Enter")
	tty.expect(`\AWhat changed\? .*\n.*\n>\n*\z`)
	tty.press("", "Enter")
	tty.expect(`What was decided\? .*\n.*\n>`)
	tty.press("", "Enter")
	tty.expect(`What should happen next\? .*\n>`)
	tty.press("", "Enter")
	tty.expect(`needs a next step.*\n>`)
	tty.press("Add 抖动 jiter", "Left", "Left")
	tty.press("t", "Enter")
	tty.expect(`^Ended .*(?s:.*)^status 0`)

	timeline := w.stateport("timeline")
	for _, line := range []string{`decision +Reuse the key$`, `change +Edited pay/retry.go$`, `next +Add 抖动 jitter$`} {
		if n := len(regexp.MustCompile("(?m)"+line).FindAllString(timeline, -1)); n != 1 {
			t.Errorf("%d lines match %#q in\n%s", n, line, timeline)
		}
	}

	w.stateport("continue", "--start")
	tty.press("clear; stateport end --changed Jitter --decision None", "Enter")
	tty.expect(`What should happen next\? .*"done".*\n>`)
	tty.press("Done", "Enter")
	tty.expect(`^The work is finished`)
	says(t, w.stateport("capsule"), "# Finished", "!## Next")
}

func TestVerifyAsksInATerminal(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "Fix double charge")
	w.stateport("run", "git", "version")
	w.write("pay/retry.go", "key = order\n")
	tty := newTerminal(w, 100, "sh")
	for _, step := range []struct{ answer, outcome string }{
		{"", `nothing was run\nstatus 1`},
		{"Y", `^git version \d(?s:.*)^fresh +git version\nstatus 0`},
	} {
		tty.press("clear; stateport verify; echo status $?", "Enter")
		tty.expect(`\ANot fresh:\n +stale +git version\nRun 1 check again\? \[y/N\]\n*\z`)
		tty.press(step.answer, "Enter")
		tty.expect(step.outcome)
	}
}

func TestImportCountsInATerminal(t *testing.T) {
	t.Parallel()
	w, folder := newWorkspace(t), t.TempDir()
	for range 3 {
		c := w.chat("claude")
		c.transcript = filepath.Join(folder, c.id+".jsonl")
		c.log("user", "Fix the double charge")
	}
	tty := newTerminal(w, 200, "sh")
	tty.press("clear; stateport import "+folder, "Enter")
	tty.expect(`\AReading conversation 3 of 3\nClaude Code, `)
}

func TestTimelineFitsATerminal(t *testing.T) {
	t.Parallel()
	const columns = 60
	w := newWorkspace(t)
	w.stateport("start", "Retry")
	w.stateport("mark", "-t", "failed", strings.Repeat("重试会重复扣款", 20))
	tty := newTerminal(w, columns, "sh")
	for setting, coloured := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		tty.press("clear; "+setting+" stateport timeline; echo end of "+setting, "Enter")
		screen := tty.expect(`^evt-0002 +\S.* failed +重试.*…\nend of ` + setting + `$`)
		for line := range strings.Lines(screen) {
			if strings.HasPrefix(line, "evt-0002") && term.Width(line) < columns-2 {
				t.Errorf("the row leaves room unused: %q", line)
			}
		}
		if painted := tty.tmux("capture-pane", "-p", "-e"); strings.Contains(painted, "\x1b[31mfailed") != coloured {
			t.Errorf("with %s the screen is %q", setting, painted)
		}
	}
}

func TestBoardFitsANarrowTerminal(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("add", "goal", "No customer is ever charged twice")
	w.stateport("add", "task", "Add jitter to the back-off", "--status", "in_progress")
	tty := newTerminal(w, 50, "sh")
	tty.press("clear; stateport board .", "Enter")
	tty.expect(`^PROJECT +FOCUS +DONE +STATE\n\S+ +Add jitter.* 0/1 +fresh$`)
}

func TestCompletionInShells(t *testing.T) {
	for _, shell := range []struct {
		command []string
		install string
	}{
		{[]string{"bash", "--norc"}, `eval "$(stateport completion bash)"`},
		{[]string{"zsh", "-f"}, `autoload compinit; compinit -u -D; source <(stateport completion zsh)`},
		// Without this folder fish makes completions from every manual page, in the background.
		{[]string{"fish", "--no-config", "-C", "mkdir -p $__fish_user_data_dir/generated_completions"}, `set fish_autosuggestion_enabled 0; stateport completion fish | source`},
		{[]string{"pwsh", "-NoLogo", "-NoProfile"}, `Set-PSReadLineOption -PredictionSource None; stateport completion powershell | Out-String | Invoke-Expression`},
	} {
		t.Run(shell.command[0], func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			port := strings.Fields(w.stateport("start", "Retry"))[1]
			id := strings.Trim(strings.Fields(w.stateport("mark", "It costs $(touch ran): `touch ran`"))[3], "()")
			task := strings.Trim(strings.Fields(w.stateport("add", "task", "Add jitter"))[2], ":")
			w.write("payments/retry.go", "")
			tty := newTerminal(w, 200, shell.command...)
			tty.press(shell.install+"; echo installed", "Enter")
			tty.expect(`^installed`)
			for typed, completed := range map[string]string{
				"timel":                        "timeline",
				"add task x --after ":          "add task x --after " + task,
				"list ques":                    "list questions",
				"mark --supe":                  "mark --supersedes",
				"mark -t dec":                  "mark -t decision",
				"capsule --for=cod":            "capsule --for=codex",
				"-C . timeline 2":              "-C . timeline " + port,
				"forget " + id[:5]:             "forget " + id,
				"start --parent latest:e":      "start --parent latest:evt-000[123]?",
				"mark --file payments/r":       "mark --file (./)?payments/retry.go",
				"continue --worktree pay":      "continue --worktree (./)?payments/?",
				"mark 'two words' --type nex":  "mark 'two words' --type next",
				"capsule latest --since evt-0": "capsule latest --since evt-000[123]?",
			} {
				tty.press("stateport "+typed, "Tab")
				tty.expect(`stateport ` + completed + `$`)
				// The word closes any menu, and keeps the line from passing for an empty prompt.
				tty.press(" done", "C-u", "C-l")
				tty.expect(`\A.*[$#>%]\n*\z`)
			}
			if _, err := os.Stat(filepath.Join(w.dir, "ran")); err == nil {
				t.Error("the shell ran a recorded text")
			}
		})
	}
}
