package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/timeline"
)

// limit ends the turn with a usage limit.
func (c *chat) limit() {
	c.t.Helper()
	c.append(append(marshal(object{
		"type": "assistant", "uuid": c.id + time.Now().String(), "sessionId": c.id, "timestamp": time.Now().UTC(),
		"isApiErrorMessage": true, "error": "rate_limit", "message": object{"content": "Limit reached"},
	}), '\n'))
	c.hook("StopFailure", object{"error": "rate_limit"})
}

// inShell is the workspace as the conversation's shell tool has it.
func (c *chat) inShell(more ...string) *workspace {
	env := slices.Concat(c.env, []string{"CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=" + c.id}, more)
	return &workspace{t: c.t, dir: c.cwd, env: env}
}

// begin opens a Claude Code conversation with a request and some edits.
func (w *workspace) begin(request string, edits ...string) *chat {
	w.t.Helper()
	c := w.chat("claude")
	c.open(request)
	for _, file := range edits {
		c.edit(file)
	}
	return c
}

// briefing is the capsule that a new conversation is given at its start, or else the one that "continue" would bring.
func (w *workspace) briefing() string {
	if told := w.chat("codex").start("startup"); strings.HasPrefix(told, "# ") {
		return told
	}
	return w.stateport("capsule", "--for", "codex")
}

// ownPart returns a briefing without its lines about other work.
func ownPart(briefing string) string {
	own, _, _ := strings.Cut(briefing, "## Other open work")
	return own
}

func (w *workspace) threads() []capsule.Thread {
	var status struct{ Threads []capsule.Thread }
	w.decode(&status, "status", "--json")
	return status.Threads
}

func TestThreadsKeepNeighboursApart(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	a := w.begin("Document the export formats")
	a.inShell().stateport("mark", "-t", "next", "Describe CSV quoting")
	b := w.begin("Speed up the importer, and leave the documentation to the other agent", "import.go")
	b.inShell().stateport("mark", "-t", "next", "Batch the inserts")
	b.reply("Begun.")

	says(t, ownPart(a.start("compact")), "# Continue: Document the export formats\n", "Describe CSV quoting", "!Batch the inserts", "!leave the documentation")
	told := b.start("compact")
	says(t, ownPart(told), "# Continue: Speed up the importer", "Batch the inserts", "!CSV quoting", "!export formats")
	says(t, told, "- Document the export formats (Claude Code, ")

	threads := w.threads()
	if len(threads) != 2 {
		t.Fatalf("the threads are %+v", threads)
	}
	says(t, w.stateport("status"), threads[0].Title, threads[1].Title)
	says(t, w.stateport(strings.Fields(threads[1].Command)[1:]...), "# Continue: Document the export formats")

	w.stateport("end", "--done")
	if out, err := w.command(program, "mark", "Too late").CombinedOutput(); err == nil {
		t.Errorf("a mark after end went to a neighbour's port: %s", out)
	}
	a.inShell().stateport("mark", "Still mine")
	says(t, w.briefing(), "# Continue: Document the export formats", "Still mine", "!importer")
}

func TestConversationKeepsItsSubject(t *testing.T) {
	t.Parallel()
	for name, between := range map[string]func(*chat){
		"a new branch": func(c *chat) { c.git("switch", "-qc", "cents") },
		"a night":      func(c *chat) { c.sleep(10 * time.Hour) },
		"a move into a worktree": func(c *chat) {
			c.cwd = filepath.Join(c.dir, "trees", "cents")
			c.git("worktree", "add", "-q", "-b", "cents", c.cwd)
		},
		"a thousand steps": func(c *chat) {
			for i := range 1000 {
				c.logResult(c.logCall("Bash", object{"command": fmt.Sprint("echo ", i)}), "")
			}
			c.reply("Looked.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			c := w.begin("Round the invoice totals to whole cents", "invoice.go")
			c.reply("Shall I go on?")
			first, _ := w.history()
			between(c)
			c.ask("yes, and cover refunds as well")
			says(t, c.start("compact"), "# Continue: Round the invoice totals to whole cents\n", "cover refunds", "!Other open work")
			if next, _ := c.inShell().history(); next.Parent == nil || next.Parent.PortID != first.ID {
				t.Errorf("it did not go on in a child of %s: %+v", first.ID, next)
			}
		})
	}
}

func TestConversationThatComesBackJoinsItsSuccessor(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	a := w.begin("Round the invoice totals to whole cents", "invoice.go")
	a.limit()
	b := w.begin("continue", "invoice.go")
	b.ask("use banker's rounding")
	b.reply("Switched to half-even.")

	says(t, a.ask("where are we?"), "banker's rounding", "half-even")
	if threads := w.threads(); len(threads) != 1 {
		t.Errorf("the threads are %+v", threads)
	}
}

func TestForkRecordsNothingTwice(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	a := w.begin("Round the invoice totals to whole cents", "invoice.go")
	a.shell("go test ./...", "")
	a.reply("Rounded.")
	w.begin("Add a dark theme to the settings page", "theme.css").limit()

	fork := w.chat("claude")
	copied, err := os.ReadFile(a.transcript)
	must(t, err)
	fork.append([]byte(strings.ReplaceAll(string(copied), a.id, fork.id)))
	says(t, fork.start("fork"), "# Continue: Round the invoice totals")
	fork.ask("Try a decimal type instead")
	fork.reply("Trying.")
	fork.inShell().wantTypes("intent prompt reply")
	says(t, fork.start("compact"), "# Continue: Round the invoice totals to whole cents\n", "Rounded.", "decimal type")
}

func TestCallersReachTheirConversationsPort(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.begin("Round the invoice totals to whole cents")
	server := c.inShell().connectMCP("claude-code")

	nested := &workspace{t: t, dir: filepath.Join(w.dir, "vendor"), env: w.env}
	w.git("init", "-q", nested.dir)
	c.cwd = nested.dir
	c.edit("lib.go")
	c.inShell().stateport("mark", "From the nested repository", "--file", "lib.go")
	says(t, c.start("compact"), "Round the invoice totals", "vendor/lib.go", "From the nested repository")

	side := &workspace{t: t, dir: filepath.Join(filepath.Dir(w.dir), "side"), env: w.env}
	w.git("worktree", "add", "-q", "-b", "side", side.dir)
	c.cwd = w.dir
	c.edit("../side/ledger.go")
	c.shell("cd ../side && go test ./...", "FAIL")
	says(t, side.stateport("capsule"), "Round the invoice totals", "ledger.go", "FAILING `go test ./...`")
	says(t, w.stateport("capsule"), "!FAILING", "stateport -C ../side capsule")

	c.cwd = side.dir
	c.ask("go on in there")
	w.begin("Add a dark theme to the settings page")
	server.call("mark", `{"type": "next", "text": "Round the ledger too"}`)
	says(t, side.stateport("capsule"), "Round the ledger too")
	says(t, w.stateport("capsule"), "!Round the ledger too")

	w.git("worktree", "remove", "--force", side.dir)
	says(t, w.stateport("list", "ports", "--status", "active"), "dark theme", "!invoice")
	says(t, w.briefing(), "!invoice totals")
}

func TestAgentStartedByAnAgent(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	outer := w.begin("Round the invoice totals to whole cents")
	inner := outer.inShell().chat("codex")
	silent(t, inner.open("You are a reviewer. Reply in JSON only."))
	outer.inShell("CODEX_SESSION_ID="+inner.id).stateport("mark", "-t", "decision", "Round half to even")
	inner.hook("Stop", object{"last_assistant_message": "{}"})

	_, events := w.history()
	if last := events[len(events)-1]; last.Type != timeline.Decision || last.Author != "codex" || last.Conversation != inner.id {
		t.Errorf("the last event is %+v", last)
	}
	says(t, w.briefing(), "# Continue: Round the invoice totals", "Round half to even", "!reviewer")
}

func TestNeighboursHearOfEachOther(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	a := w.begin("Round the invoice totals to whole cents", "invoice.go", "ledger.go")
	b := w.begin("Add a dark theme to the settings page")
	a.inShell().stateport("mark", "-t", "failed", "The staging database is read-only")

	says(t, b.read("theme.css"), "Failed: The staging database is read-only")
	silent(t, b.read("theme.css"), a.read("other.go"))
	says(t, b.read("invoice.go"), "uncommitted edits in invoice.go", "Round the invoice totals")
	silent(t, b.read("invoice.go"), b.edit("invoice.go"))

	w.git("add", "ledger.go")
	w.git("commit", "-qm", "Round the ledger")
	silent(t, b.read("ledger.go"))
}

func TestHandStartedPortServesItsBranch(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.stateport("start", "Invoices")
	started, _ := w.history()
	w.begin("Round the totals").reply("Done.")
	w.git("switch", "-qc", "urgent")
	w.begin("The site is down, look at the router", "router.go").inShell().stateport("mark", "-t", "next", "Deploy the router")
	w.stateport("mark", "A person's note")
	w.git("switch", "-q", started.Branch)
	says(t, ownPart(w.briefing()), "# Continue: Invoices", "Round the totals", "A person's note", "!Deploy the router")
}

func TestAbandonedDecisionIsLabelledElsewhere(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.stateport("start", "Invoices")
	w.stateport("mark", "-t", "decision", "Keep cents")
	w.stateport("mark", "-t", "decision", "Use floats")
	w.stateport("continue", "--from", "evt-2", "--start")
	w.stateport("end", "--done")
	w.stateport("start", "Themes")
	for line := range strings.Lines(w.stateport("capsule")) {
		if strings.Contains(line, "Use floats") != strings.Contains(line, "abandoned in a rewind") {
			t.Errorf("wrongly labelled: %s", line)
		}
	}
	says(t, w.stateport("capsule"), "Keep cents", "Use floats")
}

func TestNeighboursUncommittedFilesAreSetApart(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.begin("Add a dark theme to the settings page", "web/theme.css").reply("The colours are in.")
	w.begin("Round the invoice totals", "pay/total.go").reply("Rounded.")
	says(t, w.briefing(), "Left uncommitted: pay/total.go (new)\n", "perhaps by other work: web/theme.css (new)\n")
}
