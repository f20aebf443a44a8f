package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stateport/stateport/timeline"
)

// relayed is a project with stand-ins for Claude Code and Codex, which can do what testdata/relay/client.sh offers.
type relayed struct {
	*workspace
	notes string
}

// newRelayed takes each stand-in's script. In it $turn counts its starts, and $prompt is its last argument.
func newRelayed(t testing.TB, claude, codex string) *relayed {
	t.Helper()
	r := &relayed{workspace: hookedWorkspace(t), notes: t.TempDir()}
	r.stateport("setup", "claude")
	library, err := filepath.Abs("testdata/relay/client.sh")
	must(t, err)
	const opening = `#!/bin/sh
export HOST=%s NOTES='%s' LIBRARY='%s'; . "$LIBRARY"
echo $HOST >>"$NOTES/starts"; turn=$(grep -c $HOST "$NOTES/starts"); date +%%s%%N >"$NOTES/$HOST.started"
printf '%%s\n' "$*" >"$NOTES/$HOST.$turn"; prompt='Fix the double charge'; for prompt; do :; done
%s
`
	bin := &workspace{t: t, dir: t.TempDir()}
	for host, script := range map[string]string{"claude": claude, "codex": codex} {
		// Written by another process, since a file that this one has open as it forks cannot be run.
		bin.output("sh", "-c", `printf %s "$1" >"$0" && chmod +x "$0"`, host, fmt.Sprintf(opening, host, r.notes, library, script))
	}
	r.env[0] = "PATH=" + strings.Join([]string{bin.dir, filepath.Dir(program), "/usr/bin", "/bin"}, ":")
	return r
}

// run returns all that a headless relay prints.
func (r *relayed) run(status int, args ...string) string {
	r.t.Helper()
	cmd := r.command(program, append([]string{"relay", "--prompt", "Fix the double charge"}, args...)...)
	out, _ := cmd.CombinedOutput() // the status is checked
	if cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("the relay ended with %v, want status %d:\n%s", cmd.ProcessState, status, out)
	}
	return string(out)
}

func (r *relayed) note(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.notes, name)) // one that was never written is empty
	return strings.TrimSpace(string(content))
}

func (r *relayed) wantStarts(want string) {
	r.t.Helper()
	if got := strings.ReplaceAll(r.note("starts"), "\n", " "); got != want {
		r.t.Errorf("started %q, want %q", got, want)
	}
}

func (r *relayed) await(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// lingering returns those of the noted processes that still run.
func (r *relayed) lingering() (ids []string) {
	for id := range strings.FieldsSeq(r.note("pids")) {
		if stat, err := os.ReadFile("/proc/" + id + "/stat"); err == nil && !strings.Contains(string(stat), ") Z ") {
			ids = append(ids, id)
		}
	}
	return ids
}

// awaitPids is for a script, and waits until so many processes have been noted.
func awaitPids(n int) string {
	return fmt.Sprintf(`until [ "$(cat "$NOTES/pids" 2>/dev/null | wc -l)" -ge %d ]; do sleep 0.05; done; `, n)
}

func TestRelayGoesThereAndBack(t *testing.T) {
	t.Parallel()
	r := newRelayed(t,
		`if [ $turn = 1 ]; then begin A; edit pay.go; say "The key is reused now."; spent 3; exec sleep 60; fi
		begin A resume; stateport run -- git version; say "It is mended."`,
		`begin B; say "The ledger is at fault too."; edit ledger.go; spent 7200; exit 1`)
	out := r.run(0, "--wait", "claude --model 'a b'", "Codex")
	r.wantStarts("claude codex claude")
	says(t, out, "edited pay.go", "edited ledger.go", "finished", "fresh", "git version", "stateport room ")

	says(t, r.note("claude.1"), "--model a b -p -- Fix the double charge")
	says(t, r.note("codex.1"), "exec Carry on", "The key is reused now.", "pay.go", "cut off by a usage limit", "!in full")
	says(t, r.note("claude.2"), "--model a b -p --resume A -- Carry on", "The ledger is at fault too.", "ledger.go", "back in 1 h 59 min", "!The key is reused now.")
	says(t, r.note("claude.told")+r.note("codex.told"), "!# Continue", "!Open any agent")
	says(t, r.stateport("status"), "Codex is back in 1 h 59 min", "!Claude Code is back")

	relays := 0
	for _, file := range filesBelow(t, filepath.Join(r.dir, ".stateport", "ports")) {
		relays += strings.Count(strings.ReplaceAll(file, " ", ""), `"reason":"`+string(timeline.Relayed)+`"`)
	}
	if relays != 2 {
		t.Errorf("%d ports were opened by a relay, want 2", relays)
	}
}

func TestRelayCountsWhatACommandEdited(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, `begin A; edit pay.go; call='"tool_use_id":"c","tool_name":"Bash","tool_input":{"command":"echo 1 >sum.go"}'
		message assistant '[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"echo 1 >sum.go"}}]'
		hook PreToolUse "$call"; echo 1 >sum.go; hook PostToolUse "$call"
		message user '[{"type":"tool_result","tool_use_id":"c"}]'; spent 7200`, `begin B; say Done`)
	says(t, r.run(0, "claude", "codex"), "sum.go; ran 1 command", "edited pay.go", "!finished  edited")
}

func TestRelayEndsAllThatTheAgentStartedAndNothingElse(t *testing.T) {
	t.Parallel()
	r := newRelayed(t,
		`begin A; trap "" TERM; echo $$ >>"$NOTES/pids"; linger env; linger setsid; linger setsid env -i; `+awaitPids(4)+`spent 7200; exec sleep 60`,
		`for id in $(cat "$NOTES/pids"); do [ ! -e /proc/$id ] || exit 9; done; kill -0 $(cat "$NOTES/sibling") && kill $(cat "$NOTES/sibling")`)
	// The shell leaves the relay a child that is none of the agent's.
	r.output("sh", "-c", `sleep 60 >/dev/null 2>&1 & echo $! >"$0/sibling"; exec stateport relay claude codex --prompt Fix`, r.notes)
	r.wantStarts("claude codex")
}

func TestRelayTakesItsAgentWithIt(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			r := newRelayed(t, `begin A; edit pay.go; echo $$ >>"$NOTES/pids"; linger setsid; exec sleep 60`, "")
			cmd := r.command(program, "relay", "claude", "codex", "--prompt", "Fix the double charge")
			must(t, cmd.Start())
			r.await("the agent to start", func() bool { return len(r.lingering()) == 2 })
			says(t, r.run(1, "codex"), "another relay is running")
			must(t, cmd.Process.Signal(signal))
			if _ = cmd.Wait(); signal == syscall.SIGTERM && cmd.ProcessState.ExitCode() != 143 {
				t.Errorf("the relay ended with %v", cmd.ProcessState)
			}
			r.await("the agent to end", func() bool { return r.lingering() == nil })
			r.wantStarts("claude")
			says(t, r.stateport("capsule"), "Fix the double charge", "pay.go", "cut off in mid-turn")
		})
	}
}

func TestRelayOutlastsGitClean(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, `kill -STOP $PPID; begin A; git clean -xdfq -e .claude -e .codex -e .mcp.json
		stateport relay codex --prompt Review 2>"$NOTES/second"; spent 7200; kill -CONT $PPID; exit 1`, `begin B; say Done`)
	r.run(0, "claude", "codex")
	r.wantStarts("claude codex")
	says(t, r.note("second"), "another relay is running")
}

func TestRelayMovesOnlyAtItsOwnLimit(t *testing.T) {
	t.Parallel()
	const another = `timeout 20 sh -c '. "$LIBRARY"; prompt=Review; begin N; spent 7200'; sleep 0.6`
	for name, c := range map[string]struct {
		script, starts string
		status         int
	}{
		"a throttle":                {`refused rate_limit "API Error: Request rejected (429)"; sleep 0.6; exit 1`, "claude", 1},
		"a network error":           {`refused unknown "API Error: Connection error."; exit 1`, "claude", 1},
		"a crash":                   {`kill -SEGV $$`, "claude", 139},
		"talk of a limit":           {`say "You have hit your usage limit"`, "claude", 0},
		"an agent in its shell":     {another, "claude", 0},
		"a neighbour":               {"env -u STATEPORT_RELAY " + another, "claude", 0},
		"its own after a neighbour": {another + "; spent 7200", "claude codex", 0},
		"after a clear":             {`say Done; begin B clear; spent 7200; exec sleep 60`, "claude codex", 0},
		"after a compaction":        {`hook SessionStart '"source":"compact"'; spent 7200; exec sleep 60`, "claude codex", 0},
		"with no reset time":        {`refused billing_error "Credit balance is too low"; exit 1`, "claude codex", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRelayed(t, "begin A; "+c.script, "begin C; say Done")
			r.run(c.status, "claude", "codex")
			r.wantStarts(c.starts)
		})
	}
}

func TestAnAgentThatASuccessorStartsDoesNotSpeakForTheUser(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, `if [ $turn = 1 ]; then begin A; spent 7200; else begin N; edit review.md; say Reviewed; hook Stop '"a":1'; fi`,
		`begin B; CODEX_SESSION_ID=B claude "Review the ledger"; say Done; event task_complete`)
	r.run(0, "claude", "codex")
	says(t, r.stateport("capsule"), "Fix the double charge", "review.md", "!Review the ledger")
}

func TestRelayKnowsWhoIsSpent(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, `begin A$turn; if [ $turn = 1 ]; then spent 7199; else say Done; hook Stop '"a":1'; fi`, `begin B; spent 200000`)
	r.output("sh", "-c", "claude") // with no relay
	says(t, r.stateport("capsule"), "back in 1 h 59 min")
	says(t, r.stateport("status", "--everywhere"), "back in 1 h 59 min")
	says(t, r.run(1, "claude", "codex"), "Claude Code is spent", "every agent is spent; Claude Code is back at", "--wait")
	says(t, r.note("codex.1"), "exec -- Fix the double charge")
	says(t, r.run(1, "codex", "--wait"), "24 hours at most")
	r.wantStarts("claude codex")

	r.output("sh", "-c", "claude") // the user has bought more
	r.run(0, "claude")
}

func TestRelaySkipsAnAgentThatWasSpentMeanwhile(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, `begin A; env -u STATEPORT_RELAY codex "Review the ledger"; spent 7200`, `begin B; spent 9000`)
	says(t, r.run(1, "claude", "codex"), "Codex is spent")
	r.wantStarts("claude codex")
}

func TestRelayComesBackToWorkDoneWhileItWaited(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		ending, starts string
		want           []string
	}{
		"finished": {`say "The ledger is mended."; event task_complete; hook Stop '"a":1'`, "claude codex claude", []string{"--resume A", "The ledger is mended."}},
		"mid-turn": {`hook PostToolUse '"tool_name":"Bash"'`, "claude codex", []string{"outside the relay is at this work"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRelayed(t, `if [ $turn = 1 ]; then begin A; edit pay.go; spent 8; else begin A resume; say Done; fi`,
				`begin B; edit pay.go; `+c.ending+`; echo yes >"$NOTES/open"; read -r _`)
			cmd := r.command("sh", "-c", `exec stateport relay claude --wait --prompt "Fix the double charge" 2>"$0/said"`, r.notes)
			must(t, cmd.Start())
			r.await("the wait", func() bool { return strings.Contains(r.note("said"), "Waiting for") })
			must(t, cmd.Process.Signal(syscall.SIGSTOP)) // so that the wait cannot end too soon
			byHand := r.command("sh", "-c", "exec codex continue")
			keys, err := byHand.StdinPipe()
			must(t, err)
			must(t, byHand.Start())
			defer func() { _, _ = keys.Close(), byHand.Wait() }() // its status is that of read
			r.await("the work by hand", func() bool { return r.note("open") != "" })
			must(t, cmd.Process.Signal(syscall.SIGCONT))
			_ = cmd.Wait() // what it started and said is checked
			r.wantStarts(c.starts)
			says(t, r.note("said")+r.note("claude.2"), c.want...)
		})
	}
}

func TestRelayWaitsAndDoesNotLoop(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, `[ $turn = 1 ] || [ $(date +%s) -ge $(cat "$NOTES/back") ] || exit 9
		begin A; echo $(($(date +%s) + 3)) >"$NOTES/back"; spent 3; exit 1`, "")
	says(t, r.run(1, "claude", "--wait"), "gets no other turn")
	r.wantStarts("claude claude")
}

func TestRelayHandsOnALongRequestWhole(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, `begin A; spent 7200`, "")
	request := "Fix the double charge\n"
	for i := range 1000 {
		request += fmt.Sprintf("Then check order %d.\n", i)
	}
	says(t, r.run(0, "claude", "codex", "--prompt", request), "Codex ran no hook")
	if !strings.Contains(r.note("codex.1"), strings.TrimSpace(request)) {
		t.Error("Codex was not given the whole request")
	}
}

func TestRelayHandsOnARequestThatWasNeverRecorded(t *testing.T) {
	t.Parallel()
	for _, earlier := range []bool{false, true} {
		r := newRelayed(t, `session=A; hook SessionStart '"source":"startup"'; spent 7200; exit 1`, "")
		if earlier {
			r.stateport("start", "Translate the checkout")
			r.stateport("end", "--next", "Do the basket")
		}
		r.run(0, "claude", "codex")
		says(t, r.note("codex.1"), "Fix the double charge", "!Translate")
	}
}

func TestRelayRefusesBeforeItStarts(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, "", "")
	says(t, r.run(2, "claude", "codx"), `no agent named "codx"`, "codex")
	says(t, r.run(2, "claude", "claude --model opus"), "named twice")
	says(t, r.run(2, "claude --allowedTools Bash(ls)"), "quote")
	says(t, r.run(1, "claude", "qwen"), "qwen is not on PATH")
	out, _ := r.command(program, "relay", "claude", "gemini", "codex").CombinedOutput()
	says(t, string(out), "Gemini CLI gives no sign of its limit")
	r.stateport("setup", "codex", "--remove")
	says(t, r.run(1, "claude", "codex"), "not set up for codex; run: stateport setup codex")

	r.dir = newWorkspace(t).dir
	says(t, r.run(1, "claude"), "not set up for claude")
	if _, err := os.Stat(filepath.Join(r.dir, ".stateport")); err == nil {
		t.Error("a store was made")
	}
	r.wantStarts("")
}

func TestRelayRefusesAnAgentWhoseHooksCannotRun(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, "", "")
	must(t, os.Remove(filepath.Join(r.dir, ".codex", "hooks.json")))
	says(t, r.run(1, "claude", "codex"), "not set up for codex")
	r.write(".claude/settings.json", `{"disableAllHooks": true}`)
	says(t, r.run(1, "claude"), "disableAllHooks", "settings.json")
	r.stateport("setup", "--off")
	says(t, r.run(1, "claude"), "left out")
	r.wantStarts("")
}

func TestRelayTakesTheHooksOfTheMainWorktree(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, "", "")
	linked := filepath.Join(t.TempDir(), "linked")
	r.git("worktree", "add", "-q", linked)
	r.dir = linked
	r.run(0, "claude")
}

func TestCodexIsToldOnceThatItIsNearlySpent(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, "", `begin B; for percent in 50 89.5 92 97; do used $percent 3600; hook PostToolUse '"tool_name":"Bash"'; done`)
	r.output("sh", "-c", "codex")
	says(t, r.note("codex.told"), "92% of this plan's allowance", "mark -t next", "!90%", "!97%")
}

func TestRelayLeavesTheTerminalToItsAgent(t *testing.T) {
	t.Parallel()
	r := newRelayed(t, `trap 'echo interrupted' INT; trap 'echo "resized to $(stty size)"' WINCH; echo "ready with $# arguments"
		while :; do read -r line && case $line in alone) kill -STOP $$ ;; quit) exit 5 ;; *) echo "read $line" ;; esac; done`, "")
	tty := newTerminal(r.workspace, 100, "bash", "--norc")
	tty.press("stateport relay claude codex", "Enter")
	tty.expect(`^ready with 0 arguments`)
	tty.press("", "C-c")
	tty.expect(`interrupted`)
	tty.tmux("resize-window", "-x", "90", "-y", "40")
	tty.expect(`resized to 40 90`)
	for i, stop := range [][]string{{"", "C-z"}, {"alone", "Enter"}} {
		tty.press(stop[0], stop[1])
		tty.expect(`Stopped .*\n\$\n*\z`)
		tty.press("clear; fg", "Enter")
		tty.expect(`\Astateport relay claude codex\n*\z`)
		tty.press(strconv.Itoa(i), "Enter")
		tty.expect(`^read ` + strconv.Itoa(i))
	}
	tty.press("quit", "Enter")
	tty.expect(`^\$\n*\z`)
	tty.press("echo status $?", "Enter")
	tty.expect(`^status 5`)
	r.wantStarts("claude")
}

func TestRelayAsksBeforeItTakesTheTerminal(t *testing.T) {
	t.Parallel()
	r := newRelayed(t,
		`stty -g >"$NOTES/before"; stty raw -echo; printf '\033[?1049h\033[?1003h\033[?25l'; begin A; spent 7200
		printf 'still here, read %s\r\n' "$(head -c 1)"; head -c 1 >/dev/null; begin A resume; spent 7200; exec sleep 60`,
		`stty -g >"$NOTES/after"; echo "Codex is here"; read -r line; echo "Codex read <$line>"`)
	tty := newTerminal(r.workspace, 100, "bash", "--norc")
	tty.press("stateport relay claude codex", "Enter")
	const offer = `^Claude Code met its limit. Codex carries on in \d s. Esc stays`
	tty.expect(offer)
	tty.press("", "Escape")
	r.await("the offer to go", func() bool { return !strings.Contains(tty.tmux("capture-pane", "-p"), "Esc stays") })
	tty.press("x")
	tty.expect(`still here, read x`)
	r.wantStarts("claude")

	tty.press("y")
	tty.expect(offer)
	tty.press("meant for Claude", "Up") // and no answer, so the time runs out
	tty.expect(`Codex is here`)
	if modes := tty.tmux("display-message", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}"); modes != "001\n" || r.note("after") != r.note("before") {
		t.Errorf("the terminal has the modes %q, and the settings %s in place of %s", modes, r.note("after"), r.note("before"))
	}
	tty.press("hello", "Enter")
	tty.expect(`Codex read <hello>`)
	says(t, r.note("codex.1"), "--no-daemon Carry on", "Fix the double charge")
}

// BenchmarkRelayHandOver reports the time from a limit to the next agent's start, with a first agent that does not exit.
func BenchmarkRelayHandOver(b *testing.B) {
	var total time.Duration
	for b.Loop() {
		r := newRelayed(b, `begin A; edit pay.go; spent 7200; exec sleep 60`, "")
		r.run(0, "claude", "codex")
		spent, _ := strconv.ParseInt(r.note("claude.spent"), 10, 64)
		started, err := strconv.ParseInt(r.note("codex.started"), 10, 64)
		must(b, err)
		total += time.Duration(started - spent)
	}
	b.ReportMetric(float64(total.Milliseconds())/float64(b.N), "ms/hand-over")
}

// BenchmarkRelayWatching reports what the relay uses while its agent writes a record of 4 KB ten times a second.
func BenchmarkRelayWatching(b *testing.B) {
	const seconds, ticksInASecond = 30, 100
	for b.Loop() {
		r := newRelayed(b, fmt.Sprintf(`begin A; sleep 1; cat /proc/$PPID/stat >"$NOTES/before"
			timeout %d sh -c '. "$LIBRARY"; session=A; while sleep 0.1; do say "$(printf %%04000d 1)"; done'
			cat /proc/$PPID/stat >"$NOTES/after"; awk '/VmRSS/ { print $2 }' /proc/$PPID/status >"$NOTES/memory"`, seconds), "")
		r.run(0, "claude")
		number := func(note string, field int) float64 {
			n, err := strconv.ParseFloat(strings.Fields(r.note(note))[field], 64)
			must(b, err)
			return n
		}
		const user, system = 13, 14 // in proc_pid_stat(5)
		ticks := number("after", user) + number("after", system) - number("before", user) - number("before", system)
		b.ReportMetric(100*ticks/ticksInASecond/seconds, "%-of-a-core")
		b.ReportMetric(number("memory", 0)/1024, "MB")
	}
}
