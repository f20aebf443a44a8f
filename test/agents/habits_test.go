//go:build agents

package agents

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// These tests take what the clients do besides plain turns: going back, and running commands out of sight.

// inOpencode returns the first value that a query finds in opencode's database.
func (w *world) inOpencode(query string) string {
	w.Helper()
	db, err := sqlite3.OpenFlags(filepath.Join(w.home, ".local", "share", "opencode", "opencode.db"), sqlite3.OPEN_READONLY)
	w.check(err)
	rows, _, err := db.Prepare(query)
	w.check(err)
	if !rows.Step() {
		w.Fatalf("%s finds nothing: %v", query, rows.Err())
	}
	value := rows.ColumnText(0)
	w.check(rows.Close())
	w.check(db.Close())
	return value
}

// undoInOpencode does what /undo does, for the first or the last prompt.
func (w *world) undoInOpencode(c *client, order string) {
	w.Helper()
	query, route := "SELECT session_id || ' ' || id FROM message WHERE data ->> 'role' = 'user'", "/session/ID/revert"
	if c == opencode2 {
		query, route = "SELECT session_id || ' ' || id FROM session_message WHERE type = 'user'", "/api/session/ID/revert/stage"
	}
	session, message, _ := strings.Cut(w.inOpencode(query+" ORDER BY time_created "+order), " ")
	w.askOpencode(c, `await post("`+strings.Replace(route, "ID", session, 1)+`", { messageID: "`+message+`" });`)
}

// askOpencode runs statements that post to opencode's server, as its interfaces do.
func (w *world) askOpencode(c *client, statements string, script ...step) {
	w.Helper()
	w.drive(c, `
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
const env = { ...process.env, OPENCODE_SERVER_PASSWORD: "test" };
const server = spawn("opencode", ["serve", "--hostname", "127.0.0.1", "--port", "0"], { env, stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => server.kill());
let address;
for await (const line of createInterface(server.stdout)) if ((address = line.match(/http:\/\/127\.0\.0\.1:\d+/))) break;
async function post(route, body) {
  const headers = { "content-type": "application/json", authorization: "Basic " + btoa("opencode:test") };
  const answer = await fetch(address + route, { method: "POST", headers, body: JSON.stringify(body) });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json().catch(() => {});
}
`+statements+`
process.exit(0);
`, script...)
}

func TestUndoInOpencode(t *testing.T) {
	t.Parallel()
	for _, c := range []*client{opencode1, opencode2} {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup", "opencode")
			w.run(w.project, "stateport", "start", "Round the invoice totals")
			w.converse(c, w.project, "Add an index", say("Index added."))
			w.resume(c, w.project, "Drop the audit table", say("Dropping it."))
			w.undoInOpencode(c, "DESC")
			w.wantRequests("Add an index")

			w.undoInOpencode(c, "ASC")
			w.wantIn(w.resume(c, w.project, "Add two indexes", say("Both added."))[0], "# Continue: Round the invoice totals")
			w.wantRequests("Add two indexes")
		})
	}
}

func TestGoingBackToABranchInPi(t *testing.T) {
	w := newWorld(t)
	w.run(w.project, "stateport", "setup", "pi")
	w.write(filepath.Join(w.project, ".pi", "extensions", "back.js"), `export default (pi) => pi.registerCommand("back", {
  handler: (reply, context) => context.navigateTree(context.sessionManager.getEntries().find((e) => e.message?.content?.[0]?.text === reply).id),
});`)
	w.headless(pi, w.project, []string{"-p", "Speed up the search", "Use an index", "/back Two ways.", "Try a cache", "/back Index added.", "Add a test"},
		[]step{say("Two ways."), say("Index added."), say("It is slower."), say("Test added.")})
	w.wantRequestsBothWays("Speed up the search", "Use an index", "Add a test")
}

func TestAFailureOutOfSightIsFound(t *testing.T) {
	t.Parallel()
	for c, script := range map[*client][]step{
		pi:        {useTool{"codemode", object{"code": `await tools.bash({command: "` + check + `"}).catch(() => {})`}}},
		opencode2: {useTool{"shell", object{"command": check, "background": true}}, shell("sleep 8")},
		gemini:    {useTool{"run_shell_command", object{"command": "sleep 2; " + check, "is_background": true}}, shell("sleep 10"), useTool{"list_background_processes", object{}}},
		qwen:      {useTool{"run_shell_command", object{"command": check, "is_background": true}}, shell("node -e 'setTimeout(() => {}, 8000)'")},
	} {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup", c.name)
			w.converse(c, w.project, request, append(script, say("Done."))...)
			w.wantIn(w.run(w.project, "stateport", "capsule"), "FAILING `"+check+"`")
			w.deleteStore()
			w.wantIn(w.run(w.project, "stateport", "import")+w.run(w.project, "stateport", "capsule"), "FAILING `"+check+"`")
		})
	}
}

func TestAConversationThatEndedInAWorktreeIsImportedThere(t *testing.T) {
	w := newWorld(t)
	dir := filepath.Join(w.project, ".claude", "worktrees", "side")
	file := filepath.Join(dir, "src", "price.js")
	w.converse(claude, w.project, request, useTool{"EnterWorktree", object{"name": "side"}}, read(file), edit{file, "  a - b;", "  a * b;"}, hang{})
	w.wantIn(w.run(dir, "stateport", "import")+w.run(dir, "stateport", "capsule"), "User: "+request, "edited src/price.js")
}
