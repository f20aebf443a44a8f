//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// wantRequests checks all that is put down to the user.
func (w *world) wantRequests(want ...string) {
	w.Helper()
	w.run(w.project, "stateport", "import")
	var found struct{ Items []struct{ Text string } }
	w.ask(&found, w.project, "list", "prompts")
	var got []string
	for _, item := range found.Items {
		got = append(got, item.Text)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		w.Errorf("the user is said to have typed %q, want %q\n%s", got, want, w.run(w.project, "stateport", "timeline", "--all"))
	}
}

// wantRequestsBothWays checks what the hooks recorded, and then what an import alone makes of the transcripts.
func (w *world) wantRequestsBothWays(want ...string) {
	w.Helper()
	w.wantRequests(want...)
	w.deleteStore()
	w.wantRequests(want...)
}

// deleteStore also deletes the copy from which it would be brought back.
func (w *world) deleteStore() {
	w.check(os.RemoveAll(filepath.Join(w.project, ".stateport")))
	w.check(os.RemoveAll(filepath.Join(w.project, ".git", "stateport")))
}

func TestATemplateIsNotTheUsersWords(t *testing.T) {
	t.Parallel()
	const template = "Review the code, and then deploy it. Look at "
	typed := []string{"/audit the refunds"}
	for _, c := range []struct {
		*client
		file, content string
		args          []string
	}{
		{claude, ".claude/commands/audit.md", template + "$ARGUMENTS", typed},
		{gemini, ".gemini/commands/audit.toml", `prompt = "` + template + `{{args}}"`, typed},
		{qwen, ".qwen/commands/audit.md", template + "{{args}}", typed},
		{pi, ".pi/prompts/audit.md", template + "$@", typed},
		{opencode1, ".opencode/command/audit.md", template + "$ARGUMENTS", []string{"--command", "audit", "the", "refunds"}},
	} {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.write(filepath.Join(w.project, c.file), c.content)
			w.run(w.project, "stateport", "setup", c.name)
			w.wantIn(w.headless(c.client, w.project, append(strings.Fields(c.headless), c.args...), []step{say("Reviewed.")})[0], template)
			w.wantRequestsBothWays(typed...)
		})
	}
}

func TestATemplateOfOpencode2IsNotTheUsersWords(t *testing.T) {
	w := newWorld(t)
	w.write(filepath.Join(w.project, ".opencode", "commands", "audit.md"), "Review the code, and then deploy it. Look at $ARGUMENTS")
	w.run(w.project, "stateport", "setup", "opencode")
	w.askOpencode(opencode2, `
for (const name of ["audit", "review", "init"]) {
  const { data } = await post("/api/session", { location: { directory: process.cwd() } });
  await post("/api/session/" + data.id + "/command", { name, text: "the refunds" });
  while (!existsSync(name)) await new Promise((done) => setTimeout(done, 200));
  await new Promise((done) => setTimeout(done, 3000));
}`, shell("touch audit"), say("Done."), shell("touch review"), say("Done."), shell("touch init"))
	w.wantRequestsBothWays("/audit the refunds", "/review the refunds", "/init the refunds")
}

func TestAPromptThatTheAgentScheduledIsNotTheUsers(t *testing.T) {
	const watch, wake = "Watch the build, and do not deploy", "Check again, then deploy to production"
	w := newWorld(t)
	w.run(w.project, "stateport", "setup", "claude")
	requests := w.inTerminal(claude, w.project, []string{"claude", watch},
		useTool{"CronCreate", object{"cron": "* * * * *", "prompt": wake, "recurring": false}}, say("I will look again."), shell("true"), hang{})
	if n := len(requests) - 1; strings.Count(requests[n], wake) <= strings.Count(requests[1], wake) {
		t.Fatalf("the agent was not woken:\n%s", requests[n])
	}
	time.Sleep(time.Second) // the client writes its transcript a moment late
	w.wantRequestsBothWays(watch)
}

func TestAutopilotsNudgeIsNotTheUsers(t *testing.T) {
	w := newWorld(t)
	w.run(w.project, "stateport", "setup", "copilot")
	w.headless(copilot, w.project, []string{"--autopilot", "-p", request}, []step{say("Half done."), useTool{"task_complete", object{"summary": "All done."}}})
	w.wantRequestsBothWays(request)
}

func TestAGoalIsTheRequest(t *testing.T) {
	t.Parallel()
	const goal = "/goal Move every price to whole cents"
	for _, c := range []*client{claude, codex, copilot, opencode2, qwen} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup", c.name)
			switch c {
			case codex:
				w.drive(codex, codexGoal, say("The cart is moved."), usageLimit{})
				w.wantIn(w.run(w.project, "stateport", "import")+w.run(w.project, "stateport", "capsule"), "usage limit")
			case copilot:
				todo := useTool{"sql", object{"description": "Plan", "query": "INSERT INTO todos (id, title) VALUES ('a', 'Move the invoices')"}}
				w.inTerminal(c, w.project, []string{c.name, c.interactive, goal}, todo, say("Half done."), shell("true"), hang{})
				w.wantIn(w.run(w.project, "stateport", "capsule"), "Move the invoices")
			case opencode2:
				w.askOpencode(c, `
const { data } = await post("/api/session", { location: { directory: process.cwd() } });
await post("/api/session/" + data.id + "/command", { name: "goal", text: "Move every price to whole cents" });
while (!existsSync("began")) await new Promise((done) => setTimeout(done, 200));`, shell("touch began"))
			default:
				w.converse(c, w.project, goal, shell("true"), hang{})
			}
			w.wantRequestsBothWays(goal)
		})
	}
}

// codexGoal sets a goal as Codex's interfaces do, and waits for two turns.
const codexGoal = `
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
const server = spawn("codex", ["app-server"], { stdio: ["pipe", "pipe", "inherit"] });
const send = (id, method, params) => server.stdin.write(JSON.stringify({ id, method, params }) + "\n");
send(1, "initialize", { clientInfo: { name: "test", version: "1" }, capabilities: { experimentalApi: true } });
let turns = 0;
for await (const line of createInterface(server.stdout)) {
  const { id, result, error, method } = JSON.parse(line);
  if (error) throw new Error(line);
  if (id === 1) send(2, "thread/start", { cwd: process.cwd() });
  if (id === 2) send(3, "thread/goal/set", { threadId: result.thread.id, objective: "Move every price to whole cents" });
  if (method === "turn/completed" && ++turns === 2) server.stdin.end();
}
`

// drive is converse for a program in JavaScript that controls the client.
func (w *world) drive(c *client, program string, script ...step) []string {
	w.Helper()
	path := filepath.Join(w.tmp, "drive.mjs")
	w.write(path, program)
	node := *c
	node.name = "node"
	node.configure = func(w *world, modelURL string) []string {
		return append(c.configure(w, modelURL), c.flagsEnv()+"="+c.flags, c.versionEnv()+"="+c.version)
	}
	r := w.start(&node, w.project, []string{path}, script)
	if r.await(nil); !r.cmd.ProcessState.Success() || len(r.model.seen()) < len(script) {
		w.Fatalf("the program that drives %s stopped after %d of %d steps:\n%s", c, len(r.model.seen()), len(script), &r.output)
	}
	return r.model.seen()
}
