package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/timeline"
)

func TestHookRecordsEachThingOnceAndInOrder(t *testing.T) {
	t.Parallel()
	for _, cache := range []string{"kept", "deleted"} {
		t.Run("cache "+cache, func(t *testing.T) {
			w := hookedWorkspace(t)
			c := w.chat("claude")
			c.open("Fix the double charge")
			for range 2 {
				c.shell("ls", "")
				c.shell("go test ./...", "FAIL")
				c.edit("pay.go")
				if cache == "deleted" {
					must(t, os.RemoveAll(filepath.Join(w.dir, ".stateport", "cache")))
				}
				c.reply("Nearly there.")
				c.ask("again")
			}
			w.chat("codex").start("startup")
			w.wantTypes("intent prompt" + strings.Repeat(" command failed edit reply prompt", 2) + " stopped")
		})
	}
}

func TestHookHandsOverAfterAnAbruptEnd(t *testing.T) {
	t.Parallel()
	for i, first := range hostNames {
		for _, ending := range []string{"killed", "usage-limit"} {
			t.Run(first+" "+ending, func(t *testing.T) {
				w := hookedWorkspace(t)
				c := w.chat(first)
				c.open("Fix the failing total test, then commit.")
				_ = os.Remove(c.transcript)
				c.append(c.recorded(ending + "/transcript.jsonl"))
				c.append([]byte(`{"type":"assistant","torn`))

				ports := filepath.Join(w.dir, ".stateport", "ports")
				before := filesBelow(t, ports)
				facts := []string{"User: Fix the failing total test", "!User: continue", "FAILING `sh test.sh`", "src/price.sh", "cut off"}
				says(t, w.stateport("capsule"), facts...)
				says(t, w.stateport("continue"), facts...)
				for path, content := range filesBelow(t, ports) {
					if before[path] != content {
						t.Errorf("a preview changed %s", path)
					}
				}

				says(t, w.chat(hostNames[(i+1)%3]).open("continue"), facts...)
				says(t, w.stateport("timeline", "--all"), "Edited src/price.sh")
				says(t, w.stateport("capsule"), "# Continue: Fix the failing total test", "User: continue", "!usage limit")
			})
		}
	}
}

func TestHookWeekOfUnrelatedConversations(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	days := []string{"monday", "tuesday", "wednesday", "thursday"}
	for _, day := range days {
		c := w.chat("claude")
		c.open("Work on the " + day + " feature")
		c.shell("go test -run Narrow ./"+day, "FAIL")
		c.edit(day + "/main.go")
		c.shell("go test ./"+day, "")
		if day == "monday" {
			w.stateport("mark", "-t", "next", "Polish the monday feature")
			w.stateport("mark", "-t", "decision", "Amounts are whole cents")
		}
		c.reply("The " + day + " feature works.")
		w.git("add", ".")
		w.git("commit", "-qm", "Add a feature")
		w.sleep(24 * time.Hour)
	}
	friday := w.briefing()
	says(t, friday, "# Continue: Work on the thursday feature", "Claude Code, paused 24 h ago", "FRESH `go test ./thursday`",
		"thursday/main.go", "The thursday feature works.", "Amounts are whole cents", "!monday", "!tuesday")
	if n := strings.Count(friday, "`go test"); n > 5 {
		t.Errorf("%d checks are named", n)
	}
	for _, day := range []string{"thursday", "wednesday", "tuesday"} {
		head, _ := w.history(w.portTitled("Work on the " + day + " feature"))
		if head.Status != timeline.Paused || head.Parent != nil {
			t.Errorf("%s's port is %+v", day, head)
		}
	}
}

func (w *workspace) portTitled(title string) string {
	for path, content := range filesBelow(w.t, filepath.Join(w.dir, ".stateport", "ports")) {
		if strings.Contains(content, `"title": "`+title+`"`) {
			return strings.TrimSuffix(filepath.Base(path), ".json")
		}
	}
	w.t.Fatalf("no port is titled %q", title)
	return ""
}

func TestHookOpensAndEndsPorts(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	want := func(title, parent string) string {
		t.Helper()
		head, _ := w.history()
		if head.Title != title || head.Status != timeline.Active || (head.Parent == nil) != (parent == "") || parent != "" && head.Parent.PortID != parent {
			t.Fatalf("the port is %+v with parent %+v, want %q from %q", head, head.Parent, title, parent)
		}
		return head.ID
	}
	c.open("Fix the double charge on retry\nIt shows in the logs.")
	c.reply("Looking.")
	c.hook("SessionEnd", object{"reason": "other"})
	first := want("Fix the double charge on retry", "")

	w.sleep(7 * time.Hour)
	c.ask("Please continue.")
	second := want("Fix the double charge on retry", first)
	w.wantTypes("intent prompt")

	w.git("checkout", "-q", "--detach")
	c.ask("Resolve the conflict")
	want("Fix the double charge on retry", first)

	w.git("checkout", "-qb", "docs")
	c.ask("Yes, and describe it")
	want("Fix the double charge on retry", second)
	c.reply("Described.")

	says(t, w.chat("codex").open("Add jitter"), "Open work", "Fix the double charge", "!# Continue")
	want("Add jitter", "")

	w.stateport("start", "By hand")
	w.sleep(100 * time.Hour)
	w.chat("gemini").open("Something else")
	want("By hand", "")
}

func TestHookGivesLaterLinesToAChild(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Fix the double charge")
	c.logCall("Bash", object{"command": "stateport end --next 'Add jitter'"})
	inShell := *w
	inShell.env = append([]string{"CLAUDECODE=1"}, w.env...)
	inShell.stateport("end", "--next", "Add jitter")
	c.reply("The port is ended.")
	w.wantTypes("intent prompt next closed handoff")
	parent, _ := w.history()

	c.log("user", "One more thing")
	c.logResult(c.logCall("Write", object{"file_path": filepath.Join(w.dir, "late.go")}), "written")
	says(t, w.stateport("capsule"), "late.go", "Add jitter")
	says(t, w.chat("codex").start("startup"), "late.go", "Add jitter", "One more thing")
	if child, _ := w.history(); child.Parent == nil || child.Parent.PortID != parent.ID {
		t.Errorf("the later lines are in %+v", child)
	}
	says(t, w.stateport("timeline", parent.ID, "--all"), "!late.go")
}

func TestHookFollowsThePayloadsWorktree(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	linked := &workspace{t: t, dir: filepath.Join(t.TempDir(), "linked"), env: w.env}
	w.git("worktree", "add", "-q", "-b", "side", linked.dir)
	c := w.chat("claude")
	c.open("Work in the main one")
	c.shell("ls", "")

	linked.write("src/a/b/keep", "")
	c.cwd = filepath.Join(linked.dir, "src", "a", "b")
	c.ask("Work in the linked one")
	c.edit("deep.go")
	c.shell("go test", "")
	c.shell("pwd", "")
	c.reply("Done.")
	says(t, linked.stateport("capsule"), "# Continue: Work in the main one", "User: Work in the linked one", "src/a/b/deep.go", "FRESH `go test` in src/a/b")
	says(t, linked.git("status", "--porcelain", "--ignored", "-uall"), "!.stateport")

	c.cwd = w.dir
	c.ask("And back")
	w.wantTypes("intent prompt")
	says(t, w.stateport("capsule"), "User: Work in the main one", "User: Work in the linked one", "User: And back")
}

func TestHookKnowsAPromptTypedInMidTurn(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Move the refunds handler")
	c.log("assistant", "Moving it to the new router.")
	c.edit("refunds.go")
	const aside = "Also, is the linter slow?"
	c.hook("UserPromptSubmit", object{"prompt": aside})
	c.append(append(marshal(object{"type": "attachment", "uuid": "queued", "attachment": object{"type": "queued_command", "commandMode": "prompt", "prompt": aside}}), '\n'))
	c.reply("Moved. The linter takes a minute.")
	c.ask("Now the orders")
	w.wantTypes("intent prompt progress edit prompt reply prompt")
	says(t, w.stateport("capsule"), "User, in mid-turn: Also, is the linter slow?", "- User: Now the orders")
}

func TestLimitThatOnlyTheHookHeardOf(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.begin("Move the refunds handler", "refunds.go").hook("StopFailure", object{"error": "rate_limit"})
	says(t, w.briefing(), "usage limit", "!mid-turn")
	w.wantTypes("intent prompt edit stopped")
}

func TestHookKeepsWhatSubagentsDid(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Delegate it")
	(&workspace{t: t, dir: strings.TrimSuffix(c.transcript, ".jsonl")}).write("subagents/agent-1.jsonl", string(c.recorded("subagent/subagent.jsonl")))
	c.reply("Delegated.")
	c.reply("Still delegated.")
	w.wantTypes("intent prompt command reply reply")
}

func TestHookForgottenTextStaysForgotten(t *testing.T) {
	t.Parallel()
	for name, say := range map[string]func(*chat){
		"reply": func(c *chat) { c.reply("It is swordfish.") },
		"reply that the transcript got late": func(c *chat) {
			said := c.message("assistant", "It is swordfish.")
			c.hook("Stop", object{"last_assistant_message": "It is swordfish."})
			c.append(said)
		},
		"plan": func(c *chat) {
			c.logResult(c.logCall("TaskCreate", object{"subject": "Try swordfish"}), "created")
			c.reply("Planned.")
		},
		"unfinished command": func(c *chat) {
			c.logCall("Bash", object{"command": "open --code swordfish"})
			c.chat("codex").start("startup")
		},
	} {
		for _, next := range []string{"another agent", "a prompt"} {
			t.Run(name+", then "+next, func(t *testing.T) {
				w := hookedWorkspace(t)
				c := w.chat("claude")
				c.open("Find the door code")
				say(c)
				says(t, w.stateport("show", "evt-3"), "swordfish")
				w.stateport("forget", "evt-3")
				if next == "a prompt" {
					says(t, c.ask("Go on"), "!swordfish")
				} else {
					says(t, w.chat("codex").start("startup"), "!swordfish")
				}
				says(t, fmt.Sprint(filesBelow(t, filepath.Join(w.dir, ".stateport"))), "!swordfish")

				c.ask("Try the window")
				c.logResult(c.logCall("TaskCreate", object{"subject": "Find a ladder"}), "created")
				c.logResult(c.logCall("TaskUpdate", object{"taskId": "1", "status": "completed"}), "updated")
				c.reply("Climbing.")
				says(t, fmt.Sprint(filesBelow(t, filepath.Join(w.dir, ".stateport"))), "Find a ladder", "!swordfish")
			})
		}
	}
}

func TestCapsuleLeavesOutWhatSetupWrote(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write(".codex/config.toml", "model = \"m\"\n")
	w.git("add", ".")
	w.git("commit", "-qm", "Choose a model")
	w.stateport("setup", "claude", "codex")
	w.stateport("start", "The work")
	says(t, w.git("status", "--porcelain"), ".mcp.json", ".codex/config.toml")
	says(t, w.stateport("capsule"), "!Uncommitted")
	w.stateport("end", "--next", "Go on")
	says(t, fmt.Sprint(filesBelow(t, filepath.Join(w.dir, ".stateport", "rooms"))), "!Uncommitted")

	w.write(".mcp.json", strings.Replace(w.read(".mcp.json"), `"stateport": {`, `"other": {}, "stateport": {`, 1))
	w.write(".codex/config.toml", strings.Replace(w.read(".codex/config.toml"), `"m"`, `"n"`, 1))
	says(t, w.stateport("capsule"), ".mcp.json (new)", ".codex/config.toml")
}
