package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFinishedWorkHandsOnDecisionsAndNoConversation(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Fix the double charge")
	c.edit("pay.go")
	w.stateport("mark", "-t", "decision", "Reuse the key")
	w.stateport("mark", "-t", "next", "Add jitter")
	c.reply("The charge is made once now.")
	w.connectMCP("claude").call("end", `{"done": true}`, "Ended port")

	finished := w.stateport("capsule")
	says(t, finished, "# Finished: Fix the double charge", "Reuse the key", "!Add jitter", "!made once")

	// A capsule that the user pastes is not their request.
	next := w.chat("claude")
	says(t, next.open(finished+"Translate the receipts"), "Reuse the key", "!Add jitter", "!made once")
	next.edit("receipts.go")
	next.reply("Translated.")
	says(t, w.stateport("capsule"), "# Continue: Translate the receipts", "Reuse the key", "!Add jitter", "!made once")
}

func TestARenamedPortKeepsItsConversationAndTravelsUnderItsName(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Fix the double charge of Ms Private")
	c.edit("pay.go")
	c.reply("Half done.")
	w.stateport("end", "--next", "Add jitter")
	warned, err := w.command(program, "share").CombinedOutput()
	must(t, err)
	first, _ := w.history()
	says(t, string(warned), `"Untitled work"`, "stateport set "+first.ID+" --text")

	w.stateport("continue", "--start")
	w.stateport("set", "latest", "--text", "Idempotent payments")
	says(t, w.stateport("capsule"), "# Continue: Idempotent payments", "Half done.")
	w.stateport("end", "--next", "Add jitter")
	quiet, err := w.command(program, "share").CombinedOutput()
	must(t, err)
	says(t, string(quiet), "!Untitled")

	second, _ := w.history()
	for name, content := range filesBelow(t, filepath.Join(w.dir, ".stateport", "shared")) {
		says(t, content, "!Private")
		if strings.Contains(name, second.ID) {
			says(t, content, `"title": "Idempotent payments"`)
		}
	}
}

func TestMergedWorkIsFinishedUnlessTheConversationGoesOn(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.git("switch", "-qc", "feat")
	c := w.chat("claude")
	c.open("Fix the double charge")
	c.edit("pay.go")
	w.git("add", "-A")
	w.git("commit", "-qm", "Fix it")
	c.reply("The charge is made once now.")
	port, _ := w.history()
	w.sleep(time.Hour)
	w.env = append(w.env, "GIT_COMMITTER_DATE="+time.Now().Add(-time.Minute).Format(time.RFC3339))
	w.git("switch", "-q", "main")
	w.git("merge", "-q", "--squash", "feat")
	w.git("commit", "-qm", "Squashed")
	says(t, w.stateport("capsule", port.ID), "# Finished", "merged into main", "!made once")
	says(t, w.stateport("list", "ports"), port.ID+"  merged")

	w.git("switch", "-q", "feat")
	c.ask("Now do the same for refunds")
	says(t, w.stateport("capsule", port.ID), "# Continue", "same for refunds")
	says(t, w.stateport("list", "ports"), port.ID+"  active")
}
