package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/project"
)

const (
	symptom = "The exported invoices show the wrong day for customers in Sydney"
	cause   = "The cause is that formatDay converts to UTC before it cuts off the hours."
	again   = "Exported invoices have the wrong day again, this time for Auckland customers"
)

// finish has a conversation edit a file, commit it and end with those words.
func (w *workspace) finish(request, file, reply string) *chat {
	w.t.Helper()
	c := w.begin(request, file)
	w.git("add", "-A")
	w.git("commit", "-qm", "Work")
	c.reply(reply)
	return c
}

// withFinding has one conversation that found a cause, and a later one on something else.
func withFinding(t *testing.T, env ...string) *workspace {
	t.Parallel()
	w := hookedWorkspace(t)
	w.env = append(w.env, env...)
	w.finish(symptom, "day.go", cause+" It now uses the customer's zone.")
	w.finish("Add a dark theme to the settings page", "theme.css", "The palette follows the system's preference.")
	return w
}

// eventSaying returns the id of the best hit for some words.
func (w *workspace) eventSaying(words string) string {
	var found project.Hits
	w.decode(&found, "search", words, "--json")
	return found.Items[0].ID
}

func TestRecallAnswersTheRequest(t *testing.T) {
	w := withFinding(t)
	w.write("day.go", "changed since")
	w.git("commit", "-qam", "By hand")
	unrelated := w.chat("claude")
	if told := unrelated.open("Write a guide for new contributors"); len(told) > 300 || strings.Contains(told, "formatDay") {
		t.Errorf("a request that needs nothing was told:\n%s", told)
	}
	unrelated.reply("It is written.")
	c := w.chat("claude")
	says(t, c.open("hello"), "!formatDay")
	c.reply("Hello.")
	told := c.ask(again)
	says(t, told, "Agent: "+cause, "just now", "day.go changed since", "!# Continue", "!palette")
	says(t, strings.Join(c.shown, "\n"), "recalled 1 earlier conversation")
	says(t, c.ask(again), "!formatDay")
	says(t, c.inShell().stateport("timeline", "--json"), `"orientation"`, strings.ToUpper(w.eventSaying("formatDay"))+`"`)

	c.reply("It is the same cause.")
	_, command, _ := strings.Cut(told, "(`stateport ")
	command, _, _ = strings.Cut(command, "`")
	says(t, w.stateport(strings.Fields(command)...), symptom, "customer's zone")

	w.write(".stateport/config.toml", "recall = false\n")
	says(t, w.chat("claude").open(again), "!formatDay")
}

func TestAnOrientationWithTooManyRulesKeepsTheNewest(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	for letter := range strings.SplitSeq("abcdefghijklmn", "") {
		w.stateport("add", "rule", "Follow part "+letter+" of the guide")
	}
	says(t, w.chat("claude").start("startup"), "part n of", "!part a of", "2 more rules")
}

func TestForgetLeavesNothingToRecall(t *testing.T) {
	w := withFinding(t, "STATEPORT_CACHE=on")
	w.env = append(w.env, "STATEPORT_NOW="+time.Now().Add(48*time.Hour).Format(time.RFC3339)) // so that the ports are ended, and stored
	w.chat("claude").start("startup")
	holders := func() (paths []string) {
		must(t, filepath.WalkDir(filepath.Join(w.dir, ".stateport", "cache"), func(path string, _ os.DirEntry, _ error) error {
			if content, _ := os.ReadFile(path); strings.Contains(strings.ToLower(string(content)), "ormatda") {
				paths = append(paths, path)
			}
			return nil
		}))
		return paths
	}
	for try := 0; holders() == nil; try++ { // a port that was written a moment ago is not stored yet
		if w.eventSaying("formatDay"); try == 200 {
			t.Fatal("the word never reached the cache")
		}
	}
	w.stateport("forget", w.eventSaying("formatDay"))
	says(t, w.chat("claude").open(again), "!formatDay")
	if paths := holders(); paths != nil {
		t.Errorf("the word is still in %q", paths)
	}
}

func TestRecallLeavesOutWhatNoLongerStands(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.begin("Choose how webhook deliveries are retried", "hooks.go")
	c.inShell().stateport("mark", "-t", "decision", "Webhook deliveries go through the nightly queue")
	c.reply("Webhook deliveries are retried for 30 seconds with exponential backoff.")
	c.inShell().stateport("mark", "-t", "decision", "Webhooks are delivered at once", "--supersedes", w.eventSaying("nightly queue"))
	w.finish("Partners complain about lost webhook deliveries", "hooks.go", "Webhook deliveries are retried for 90 seconds with exponential backoff.")
	w.finish("Rename the settings page", "page.go", "It is now called Preferences.")
	documenter := w.chat("claude")
	says(t, documenter.open("Document the backoff with which webhook deliveries get retried for partners"), "90 seconds", "!30 seconds", "!nightly queue")
	documenter.reply("It is documented.")
}

func TestRecallFollowsUndoAndRedo(t *testing.T) {
	t.Parallel()
	for want, commands := range map[string][]string{"!EXIF": {"undo"}, "EXIF": {"undo", "undo --redo"}} {
		w := hookedWorkspace(t)
		w.begin("Work out why thumbnails turn sideways", "thumbs.go").reply("Thumbnails turn sideways because the EXIF orientation is dropped.")
		for _, line := range commands {
			w.stateport(strings.Fields(line)...)
		}
		says(t, w.chat("claude").open("Portrait thumbnails of iPhone uploads turn sideways in the gallery"), want)
	}
}

func TestRecallAddsTheUsersObjection(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.finish(symptom, "day.go", cause)
	c.ask("No, it was the printer's locale")
	c.reply("Understood.")
	says(t, w.chat("claude").open(again), cause, "User: No, it was the printer's locale")
}

func TestRecallOfAnErrorAndOfAFile(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.begin("Add an owner to the orders", "schema.sql")
	c.shell("./migrate up", "db/004.sql:3: error: relation is locked by the replication slot")
	c.reply("I dropped the replication slot.")
	told := c.ask("No. Never drop the slot, pause the replica instead")
	says(t, told, "Never drop the slot", "stateport add rule")
	c.reply("Paused it.")
	w.add("rule", "Regenerate the client after a change", "--file", "api")

	later := w.chat("claude")
	says(t, later.open("Give invoices a due date"), "!pause the replica")
	says(t, later.shell("./migrate up", "db/009.sql:1: error: the column has no type"), "!replica")
	says(t, later.shell("./migrate up", "db/009.sql:8: error: relation is locked by the replication slot"), "I dropped", "pause the replica")
	says(t, later.edit("api/orders.yaml"), "a rule for api/orders.yaml: Regenerate the client")
	says(t, later.edit("api/orders.yaml"), "!Regenerate")

	third := w.begin("Speed up the report")
	says(t, third.read("report.go"), "!replica")
	says(t, third.read("schema.sql"), "during other work", "pause the replica")
}

func TestListRulesOffersWhatWasSaidToLast(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	for _, task := range []string{"Add refunds", "Add vouchers"} {
		c := w.begin(task)
		for _, prompt := range []string{"put an entry in the changelog too", "commit and push"} {
			c.reply("Done.")
			c.ask(prompt)
		}
		c.reply("Done.")
	}
	w.begin("Remove the helper, which is never called").reply("Removed.")
	w.begin("Fix the build. Never bump the go version, it's `fixed` for $REASONS").reply("It builds.")
	offers := func() []project.Offer {
		var listing project.Listing
		w.decode(&listing, "list", "rules", "--json")
		return listing.Offers
	}
	found := offers()
	if len(found) != 2 || found[1].Conversations != 2 {
		t.Fatalf("the offers are %+v", found)
	}
	says(t, w.chat("claude").start("startup"), "!Rule:")
	sh, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no shell to run the commands in")
	}
	for _, line := range []string{found[0].Accept, found[1].Dismiss} {
		w.output(sh, "-c", `"$0"`+strings.TrimPrefix(line, "stateport"), program)
	}
	if left := offers(); left != nil {
		t.Errorf("%+v is still offered", left)
	}
	says(t, w.chat("claude").start("startup"), "Rule: Never bump the go version, it's `fixed` for $REASONS", "!changelog too")
}

func TestOrientation(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.add("rule", "Keep amounts in cents")
	w.add("task", "Cover partial refunds")
	c := w.begin("Export the ledger as CSV", "ledger.go")
	c.inShell().stateport("mark", "-t", "decision", "Use semicolons")
	c.shell("go test ./...", "--- FAIL: TestRows")
	c.reply("The header is written, and the rows are still missing.")
	says(t, w.chat("claude").start("startup"), "!# Continue", "Rule: Keep amounts in cents", "Task: Cover partial refunds", "Decided: Use semicolons",
		"Fails on this code: `go test ./...`", "Export the ledger as CSV (", "--start`", "!rows are still missing")
	w.write("ledger.go", "mended by hand")
	next := w.chat("claude")
	says(t, next.start("startup"), "!Fails on this code")
	says(t, next.ask("続けて"), "# Continue: Export the ledger", "rows are still missing")
}

func TestWorkOnABranchComesWithTheBranch(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.finish("Write the contributing guide", "guide.md", "It is written.")
	trunk := strings.TrimSpace(w.git("branch", "--show-current"))
	w.git("checkout", "-qb", "null-ids")
	w.finish("Add a nullable id type", "null.go", "Scanning an empty string gives an invalid id.")
	w.git("checkout", "-q", trunk)

	c := w.chat("claude")
	says(t, c.open("Answer whatever the maintainers wrote overnight"), "!# Continue")
	says(t, c.shell("git switch null-ids", "", func() { w.git("switch", "-q", "null-ids") }), "Add a nullable id type", "empty string")
	says(t, w.chat("claude").open("can you address the PR comments?"), "Add a nullable id type", "empty string")

	w.begin("Benchmark the parser against the standard library", "bench.go").limit()
	says(t, w.stateport("capsule", w.portTitled("Benchmark the parser against the standard library")),
		"## Earlier work on this branch\n- Add a nullable id type", "!contributing guide")
}

func TestContextSaysWhyALineIsAsItIs(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	turn := func(request, content, reply string) *chat {
		c := w.begin(request, "retry.go")
		w.write("retry.go", content)
		c.reply(reply)
		return c
	}
	first := turn("Retries hammer the gateway", "sleep(jitter)\n", "I added jitter, because all clients woke at the same instant.")
	w.git("add", "-A")
	w.git("commit", "-qm", "Jitter")
	turn("Log each attempt", "log(attempt)\nsleep(jitter)\n", "Attempts are logged at debug level.")
	w.write("retry.go", "// by hand\r\nlog(attempt)\r\nsleep(jitter)\r\n")

	says(t, w.stateport("context", "retry.go:3:7:"), "Retries hammer the gateway", "same instant", "!debug level")
	says(t, w.stateport("context", "retry.go:3", "--json"), first.id)
	says(t, w.stateport("context", "retry.go:2"), "Log each attempt", "debug level", "!same instant")
	says(t, w.stateport("context", "retry.go:1"), "No recorded conversation wrote retry.go:1")
	says(t, w.stateport("context", "retry.go"), "same instant", "debug level")
	if printed, err := w.command(program, "context", "retry.go:4").CombinedOutput(); err == nil || !strings.Contains(string(printed), "only 3 lines") {
		t.Errorf("a line past the end gave %v: %s", err, printed)
	}

	w.write("retry.go", "log(attempt)\nsleep(jitter)\n")
	must(t, os.RemoveAll(filepath.Join(w.dir, ".stateport", "objects"))) // as when snapshots have expired
	says(t, w.stateport("context", "retry.go:1"), "Log each attempt", "going by the time")
}

func TestOnlyAChangeOfBranchBringsItsWork(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.finish("Write the contributing guide", "guide.md", "It is written.")
	w.git("checkout", "-qb", "ledger")
	w.begin("Export the ledger as CSV", "ledger.go").reply("The header is written.")
	c := w.begin("Count the statements in the parser")
	for _, line := range []string{"git checkout -- guide.md", "grep -c switch parser.go"} {
		says(t, c.shell(line, ""), "!Export the ledger")
	}
}

func TestAnErrorIsRecalledBehindAWarningThatWasSeenBefore(t *testing.T) {
	t.Parallel()
	const warning, rounding = "warning: cannot find the colour profile\n", "sum.go:3: the ledger total differs from the sum"
	w := hookedWorkspace(t)
	c := w.begin("Balance the books")
	c.shell("./audit", warning+rounding)
	c.reply("The amounts were rounded as floats.")
	later := w.begin("Paint the door")
	says(t, later.shell("./audit", warning+"door.go:3: the primer was never applied\ndoor.go:4: the paint is still wet"), "!floats")
	says(t, later.shell("./audit", warning+rounding), "rounded as floats")
}

func TestACorrectionFindsItsFile(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	for _, story := range []struct{ edited, said, touched, spared string }{
		{"go.mod", "Never bump the go version, we still support 1.15", "go.mod", "go.sum"},
		{"errors.go", "No, wrap it with fmt.Errorf", "errors.go", "main.go"},
		{"build.sh", "Never touch anything under vendor/", "vendor/yaml/scan.go", "build.sh"},
	} {
		c := w.finish("Get it to compile", story.edited, "It compiles.")
		c.ask(story.said)
		c.reply("Understood.")
		later := w.begin("Give invoices a due date")
		says(t, later.read(story.spared), "!"+story.said)
		says(t, later.read(story.touched), story.said)
		later.reply("Done.")
	}
}

func TestTheOppositeOfARuleIsOffered(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.begin("Always squash commits when merging").reply("Noted.")
	w.add("rule", "Always squash commits when merging")
	says(t, w.chat("claude").open("Never squash commits when merging"), "sounds meant to last")
	says(t, w.stateport("list", "rules"), "add rule -- 'Never squash", "!in 2 conversations")
}

func TestWordsBehindADroppedRuleAreNotRecalled(t *testing.T) {
	t.Parallel()
	const said = "Never edit client.go by hand, it is generated"
	w := hookedWorkspace(t)
	w.finish(said, "client.go", "Noted.")
	w.stateport("set", w.add("rule", said, "--file", "client.go"), "--status", "dropped")
	c := w.chat("claude")
	says(t, c.open("Edit client.go by hand to give it a timeout"), "!User: "+said)
	says(t, c.read("client.go"), "!"+said)
	says(t, w.stateport("context", "client.go"), said)
}

func TestWordsSaidAgainAfterARuleWasDroppedAreRecalled(t *testing.T) {
	t.Parallel()
	const said = "Never edit client.go by hand, it is generated"
	w := hookedWorkspace(t)
	w.finish("Rename the settings page", "page.go", "It is now called Preferences.")
	w.finish("Describe the hosts", "hosts.md", "They are described.")
	w.stateport("set", w.add("rule", said, "--file", "client.go"), "--status", "dropped")
	w.finish(said, "client.go", "Noted.")
	says(t, w.begin("Give invoices a due date").read("client.go"), said)
}

func TestWordsThatRestateASupersededDecisionAreNotRecalled(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.finish("Pick a broker", "broker.go", "We will use Redis streams for the job queue, since Redis is deployed.")
	c.inShell().stateport("mark", "-t", "decision", "Use Redis streams for the job queue", "--why", "quokka")
	w.finish("Rename the settings page", "page.go", "It is now called Preferences.")
	w.stateport("mark", "-t", "decision", "Move background work to SQS", "--supersedes", w.eventSaying("quokka"))
	says(t, w.chat("claude").open("Add a retry to the Redis streams of the job queue"), "!We will use Redis")
}

func TestContextGivesTheProposalThatWasAgreedTo(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.begin("Why do retries hammer the gateway?")
	c.reply("All clients wake at the same instant after an outage. I suggest adding jitter.")
	c.ask("yes, do that")
	c.edit("retry.go")
	c.reply("Done.")
	says(t, w.stateport("context", "retry.go:1"), "hammer the gateway", "same instant")
}

func TestALaterCorrectionIsNotTakenForARepeat(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.finish("Describe the hosts", "hosts.md", "The staging database listens on port 5433, through the tunnel that the deploy script opens for each run.")
	w.finish("Move it off the tunnel", "hosts.md", "The staging database now listens on port 6000.")
	w.finish("Rename the settings page", "page.go", "It is now called Preferences.")
	says(t, w.chat("claude").open("Which port does the staging database listen on?"), "port 6000")
	says(t, w.chat("claude").open("Which port does the deploy script open to the staging database on each run?"), "port 5433", "port 6000")
}

func TestDismissingAnOfferLeavesTheOthersOfItsMessage(t *testing.T) {
	t.Parallel()
	const first, second = "Never sort the rows of the exported ledger by their amounts.", "Always put an entry in the changelog when a flag is added."
	w := hookedWorkspace(t)
	w.begin(first + " " + second).reply("Noted.")
	w.add("rule", first, "--status", "dropped")
	says(t, w.stateport("list", "rules"), "add rule -- '"+second, "!add rule -- '"+first)
}
