package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/room"
)

var update = flag.Bool("update", false, "make .stateport-example and testdata/surface.txt again")

const exampleStore = "../../.stateport-example"

// TestExample plays the story that docs/capsule.md tells and .stateport-example holds.
func TestExample(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	capsule := playStory(w)
	made := filepath.Join(w.dir, ".stateport")
	if *update {
		must(t, os.RemoveAll(exampleStore))
		for _, folder := range []string{"ports", "rooms"} {
			must(t, os.CopyFS(filepath.Join(exampleStore, folder), os.DirFS(filepath.Join(made, folder))))
		}
	}

	page, err := os.ReadFile("../../docs/capsule.md")
	must(t, err)
	if !strings.Contains(masked(string(page)), masked(capsule)) {
		t.Errorf("docs/capsule.md should show this capsule:\n%s", capsule)
	}
	if diff := cmp.Diff(storeText(t, exampleStore), storeText(t, made)); diff != "" {
		t.Errorf("the example is not what the program makes; run this test with -update\n%s", diff)
	}
	example, err := filepath.Abs(exampleStore)
	must(t, err)
	says(t, w.stateport("--store", example, "capsule"), "Add jitter to the back-off")
}

// playStory returns the capsule that the second agent starts from.
func playStory(w *workspace) string {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(w.t, err)
	w.env = append(w.env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local", "GOTMPDIR="+w.t.TempDir())
	keyIs := func(expression string) {
		w.write("pay/retry.go", "package pay\n\n// Key is the idempotency key of one attempt to charge an order.\nfunc Key(order, attempt int) int { return "+expression+" }\n")
	}
	fails := func(args ...string) {
		if w.command(program, args...).Run() == nil {
			w.t.Fatalf("%q succeeded", args)
		}
	}
	add := func(args ...string) string {
		var added struct{ ID string }
		w.decode(&added, append(append([]string{"add"}, args...), "--json")...)
		return added.ID
	}
	w.write("go.mod", "module shop\n\ngo 1.22\n")
	w.write("pay/retry_test.go", "package pay\n\nimport \"testing\"\n\nfunc TestRetry(t *testing.T) {\n\tif Key(7, 1) != Key(7, 2) {\n\t\tt.Error(\"charged twice\")\n\t}\n}\n")
	keyIs("order + attempt")
	w.git("add", ".")
	w.git("commit", "-qm", "Retry failed charges")

	w.stateport("start", "Fix double charge on retry")
	fails("run", "--", "go", "test", "./pay")
	w.stateport("mark", "-t", "failed", "Raising the timeout only hides it")
	keyIs("order")
	w.stateport("mark", "-t", "decision", "Reuse one idempotency key per order", "--why", "the gateway de-duplicates on it", "--file", "pay/retry.go")
	w.stateport("run", "--", "go", "test", "./pay")
	w.git("commit", "-qam", "Reuse the key")
	w.stateport("end", "--next", "Add jitter to the back-off")

	keyIs("order*100 + attempt")
	w.git("commit", "-qam", "Per-attempt keys", "--author", "teammate <teammate@example.com>")
	capsule := w.stateport("capsule")

	w.stateport("continue", "--start")
	goal := add("goal", "No customer is ever charged twice")
	add("rule", "Never log a card number")
	task := add("task", "Restore one key per order", "--goal", goal, "--file", "pay/retry.go", "--check", "go test ./pay")
	add("task", "Add jitter to the back-off", "--goal", goal, "--after", task, "--file", "pay/retry.go", "--check", "go test ./pay", "--next", "Pick a range")
	fails("verify", "--yes")
	keyIs("order")
	w.stateport("verify", "--yes")
	w.stateport("set", task, "--status", "done")
	w.stateport("end", "--changed", "The key ignores the attempt again", "--decision", "Cap retries at 3", "--next", "Add jitter to the back-off")
	return capsule
}

// varying matches what differs from one run to the next: times, ids, hashes and durations.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\d([T ][\d:.]+)?(-[a-z-]+-[a-z2-7]{4}\b)?|\b[0-9A-Z]{26}\b|\b[0-9a-f]{7,64}\b|` +
	`[\d.]+m?s\b|\(cached\)|"duration_ms":\d+|(\(|by |after |task )[0-9a-z]{6}\b`)

func masked(text string) string { return varying.ReplaceAllString(text, "_") }

// storeText returns the masked text of a store's ports and rooms, whatever their order.
// Pages are only checked for edits, since they count the tokens of random ids.
func storeText(t *testing.T, dir string) map[string]bool {
	ports, _ := filepath.Glob(filepath.Join(dir, "ports", "*.json")) // the patterns are sound
	generated, _ := filepath.Glob(filepath.Join(dir, "rooms", "*", "*"))
	texts := map[string]bool{}
	for i, path := range append(ports, generated...) {
		content, err := os.ReadFile(path)
		must(t, err)
		if i >= len(ports) && room.Edited(path) {
			t.Errorf("%s was edited", path)
		}
		if filepath.Ext(path) == ".html" {
			content = nil
		}
		texts[masked(filepath.Base(path)+"\n"+string(content))] = true
	}
	return texts
}
