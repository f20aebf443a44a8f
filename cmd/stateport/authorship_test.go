package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// wake is a prompt that the agent scheduled for itself. Only the transcript says so.
func (c *chat) wake(prompt string) {
	c.t.Helper()
	c.hook("UserPromptSubmit", object{"prompt": prompt})
	c.append(bytes.Replace(c.message("user", prompt), []byte("{"), []byte(`{"promptSource":"system",`), 1))
}

func TestTheTranscriptCorrectsWhoseWordsAHookRecorded(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Watch the build, and do not deploy")
	c.reply("I will look again soon.")
	for _, reply := range []string{"Still building.", "The build is green."} {
		c.wake("Check again, then deploy to production")
		c.reply(reply)
	}
	w.wantTypes("intent prompt reply notice withdrawal reply notice withdrawal reply")
	says(t, w.stateport("capsule"), "do not deploy", "build is green", "!production")

	c.ask("Check again, then deploy to production")
	c.reply("Deployed.")
	says(t, w.stateport("capsule"), "User: Check again, then deploy to production")
}

func TestWhatAnAppWrapsRoundAPromptIsNotTheUsers(t *testing.T) {
	t.Parallel()
	const wrapper = "<harbour_instruction>\nYou are inside Harbour.\n</harbour_instruction>\n\n"
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open(wrapper + "Round the invoice totals")
	c.reply("Rounded.")
	w.wantTypes("intent prompt reply")
	paths, _ := filepath.Glob(filepath.Join(w.dir, ".stateport", "ports", "*.json"))
	stored, err := os.ReadFile(paths[0])
	must(t, err)
	says(t, string(stored), "!Harbour")

	// Earlier releases stored the wrapper, in the title too.
	old := strings.ReplaceAll(string(stored), `"Round the`, strings.TrimSuffix(string(marshal(wrapper)), `"`)+"Round the")
	must(t, os.WriteFile(paths[0], []byte(old), 0o600))
	says(t, w.stateport("capsule")+w.stateport("list", "ports")+w.stateport("timeline"), ": Round the invoice totals", "!Harbour")
}

func TestAFileThatHoldsAnotherConversationAddsNothing(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	first, second := w.chat("claude"), w.chat("claude")
	first.transcript = filepath.Join(t.TempDir(), "session.jsonl")
	first.log("user", "Fix the double charge")
	w.stateport("import", first.transcript)
	second.log("user", "Plan the party, with balloons")
	second.log("assistant", "Balloons are ordered.")
	must(t, os.Rename(second.transcript, first.transcript))
	says(t, w.stateport("capsule"), "double charge", "!alloons")
}

func TestABranchThatTheUserGoesBackToStandsAgain(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("pi")
	c.append(append(marshal(object{"type": "session", "id": c.id, "cwd": c.cwd}), '\n'))
	turn := func(parent, prompt, reply string) string {
		for _, m := range [][3]string{{"user", parent, prompt}, {"assistant", prompt, reply}} {
			message := object{"role": m[0], "content": m[2], "stopReason": "stop"}
			c.append(append(marshal(object{"type": "message", "id": m[2], "parentId": m[1], "timestamp": time.Now(), "message": message}), '\n'))
		}
		w.stateport("import", c.transcript)
		return w.stateport("capsule")
	}
	turn("", "Speed up the order search", "Two ways are open.")
	turn("Two ways are open.", "Use an index", "Index added.")
	says(t, turn("Two ways are open.", "Try a cache", "The cache is slower."), "Try a cache", "!an index", "!Index added")
	says(t, turn("Index added.", "Now add a test", "Test added."), "Use an index", "Index added", "!a cache", "!slower")
}

func TestAnElementThatAPersonWritesAboutStays(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Strip <system-reminder>this</system-reminder> and\n```\n<bash-input>that</bash-input>\n```\n<bash-stdout>Added</bash-stdout>")
	says(t, w.stateport("timeline", "--dialogue"), ">this<", ">that<", "!Added")
}

func TestATemplateFromBeforeSetupReadsAsItsCommand(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	folder := filepath.Join(w.dir, ".pi", "prompts")
	must(t, os.MkdirAll(folder, 0o700))
	for name, text := range map[string]string{
		"audit.md": "\ufeff---\r\ndescription: Audit\r\n---\r\nReview $1 $2 with care.\r\nThen deploy it to production.\r\n",
		"ship.md":  "Run all the tests, and then tag a release",
		"fix.md":   "Fix $@",
	} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	c := w.chat("pi")
	c.append(append(marshal(object{"type": "session", "id": c.id, "cwd": c.cwd}), '\n'))
	for _, prompt := range []string{
		"Review the refunds with care.\nThen deploy it to production.", "Run all the tests, and then tag a release",
		"Run all the tests, and then tag a release candidate", "Fix the cart",
	} {
		c.append(append(marshal(object{"type": "message", "id": prompt, "timestamp": time.Now(), "message": object{"role": "user", "content": prompt}}), '\n'))
	}
	w.stateport("import", c.transcript)
	says(t, w.stateport("timeline", "--dialogue"), "/audit the refunds", "!production", "> /ship\n", "tag a release candidate", "Fix the cart")
}

func TestARewindIsSeenWithoutTheCache(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("copilot")
	add := func(kind, id string, data object) {
		c.append(append(marshal(object{"type": kind, "id": id, "timestamp": time.Now(), "data": data}), '\n'))
	}
	turn := func(prompt, reply string) string {
		must(t, os.RemoveAll(filepath.Join(w.dir, ".stateport", "cache")))
		add("user.message", prompt, object{"content": prompt})
		add("assistant.message", reply, object{"content": reply})
		w.stateport("import", c.transcript)
		return w.stateport("capsule")
	}
	add("session.start", "start", object{"sessionId": c.id, "context": object{"cwd": c.cwd}})
	turn("Add an index", "Index added.")
	kept, err := os.ReadFile(c.transcript)
	must(t, err)
	says(t, turn("Drop the audit table", "The audit table goes next."), "Add an index", "Drop the audit")
	must(t, os.WriteFile(c.transcript, kept, 0o600))
	says(t, turn("Now write a test", "Test written."), "Add an index", "Index added", "Now write a test", "!audit")

	must(t, os.WriteFile(c.transcript, kept, 0o600))
	w.stateport("import", c.transcript)
	says(t, w.chat("claude").hook("SessionStart", object{"source": "startup"}), "Add an index", "!write a test")
}

func TestAKeyThatIsAllOfAPromptIsNotStored(t *testing.T) {
	t.Parallel()
	key := strings.Repeat("aB3dE6gH9k", 3)
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Connect the shop to the carrier")
	c.reply("Paste the carrier's key.")
	c.ask(key)
	c.reply("Connected.")
	got := w.stateport("timeline", "--all")
	if says(t, got, "!"+key); strings.Count(got, "[redacted]") != 1 {
		t.Errorf("want one masked prompt in\n%s", got)
	}
}
