//go:build agents

package agents

import (
	"fmt"
	"path/filepath"
	"testing"
)

// copilotSDK is the library that VS Code's agent runs on. It brings its own runtime.
var copilotSDK = &client{name: "copilot-sdk", npm: "@github/copilot-sdk", version: "1.0.14", launcher: "dist/index.js"}

// throughSDK runs statements that have a session of the SDK, made with its defaults.
// The session approves every call except those that name "migrate", which it leaves waiting.
func (w *world) throughSDK(statements string, script ...step) []string {
	w.Helper()
	dir, err := cacheFolder(copilotSDK.name + "-" + copilotSDK.version)
	w.check(err)
	return w.drive(copilot, fmt.Sprintf(`
import { CopilotClient, approveAll } from %q;
const client = new CopilotClient();
const waiting = Promise.withResolvers();
const session = await client.createSession({
  model: "scripted",
  streaming: true,
  provider: { type: "openai", baseUrl: process.env.COPILOT_PROVIDER_BASE_URL },
  workingDirectory: process.cwd(),
  onPermissionRequest: (request, more) =>
    request.fullCommandText?.includes("migrate") ? new Promise(waiting.resolve) : approveAll(request, more),
});
const ask = (prompt) => session.sendAndWait({ prompt }, 200_000);
%s
await client.stop();
process.exit(0);
`, filepath.Join(dir, "node_modules", copilotSDK.npm, copilotSDK.launcher), statements), script...)
}

func TestASessionOfTheCopilotSDKIsBriefedAndRecorded(t *testing.T) {
	w := newWorld(t)
	w.run(w.project, "stateport", "setup", "copilot")
	w.run(w.project, "stateport", "start", "Round the invoice totals")
	requests := w.throughSDK(`await ask("`+request+`");`, unfinished(w.project, say("It still fails."))...)
	w.wantIn(requests[0], "# Continue: Round the invoice totals")
	w.wantIn(w.run(w.project, "stateport", "capsule"), "User: "+request, "It still fails.", "FAILING `"+check+"`", "src/price.js")
}

func TestCopilotsRewindAndACommandThatWasNeverApproved(t *testing.T) {
	w := newWorld(t)
	w.run(w.project, "stateport", "setup", "copilot")
	w.throughSDK(`
await ask("Add an index");
await ask("Drop the audit table");
const prompts = (await session.getEvents()).filter((event) => event.type === "user.message");
await session.rpc.history.truncate({ eventId: prompts[1].id });
await session.send({ prompt: "Apply it" });
await waiting.promise;`,
		say("Index added."), say("Dropping it."), shell("./migrate up"))
	w.wantRequests("Add an index", "Apply it")
	w.wantIn(w.run(w.project, "stateport", "timeline", "--all", "--json"), `"refused": true`)
}
