package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stateport/stateport/timeline"
)

// These hold what releases wrote, as users have it on disk. It is never edited or made again.
const (
	frozenStores   = "../../testdata/stores"
	frozenSettings = "../../testdata/settings"
)

func frozenStore(t *testing.T, name string) *workspace {
	w := newWorkspace(t)
	must(t, os.CopyFS(filepath.Join(w.dir, ".stateport"), os.DirFS(filepath.Join(frozenStores, name))))
	return w
}

func TestVersion1Store(t *testing.T) {
	t.Parallel()
	const paused, active = "2026-05-04-stop-old-posts-reappearing", "2026-05-04-berschriften-k-rzen"
	w := frozenStore(t, "version1")

	var c struct {
		Text   string
		Tokens int
	}
	w.decode(&c, "capsule", paused, "--json")
	for _, e := range w.port(paused).Events[:8] {
		says(t, c.Text, e.Text)
	}
	if c.Tokens > 250 {
		t.Errorf("the capsule has %d tokens:\n%s", c.Tokens, c.Text)
	}
	uid := w.port(active).Events[1].UID
	original, err := filepath.Abs(frozenStores + "/version1")
	must(t, err)
	w.git("diff", "--no-index", original, ".stateport") // fails if reading changed it

	w.stateport("mark", "carried on")
	w.stateport("end")
	p := w.port(active)
	p.mustHoldOnce(t, []string{"Überschriften kürzen 見出し", "erste Zeile\nzweite Zeile", "carried on"})
	if p.Status != timeline.Paused || p.Events[1].UID != uid || uid != "01KQSMNMJTCXX8NNB1G0BWB91R" {
		t.Errorf("the port is %s, and %s became %s", p.Status, uid, p.Events[1].UID)
	}
	upgraded := w.read(".stateport/ports/" + active + ".json")
	if says(t, upgraded, `"schema_version": 2`, `"cwd":"feed"`, `"next_action"`); strings.Contains(upgraded, "/home/dev") {
		t.Errorf("an absolute path is left in\n%s", upgraded)
	}

	w.stateport("room", paused)
	says(t, w.read(".stateport/rooms/"+paused+"/files.changed"), "-->\nfeed/dates.go\n")
	says(t, w.read(".stateport/rooms/"+paused+"/capsule.codex.md"), "Write dates in RFC 3339")
	says(t, w.read(".stateport/ports/"+paused+".json"), `"schema_version": 1`)
}

// frozenPort is the paused port of the version 2 store.
const frozenPort = "2026-12-25-grossen-der-erstattung-pxsd"

func TestVersion2Store(t *testing.T) {
	t.Parallel()
	w := frozenStore(t, "version2")
	w.wantAllThatIsStored(3)
	says(t, w.stateport("capsule"),
		"Handle a declined refund", "Ask for a sandbox key", "Ship refunds", "Amounts are whole cents", "FAILING `go test ./pay`",
		"Refund in two steps: the gateway confirms later", "!Refund in one step", "!a slip", "[blocked] Call the gateway", "!Model a refund",
		"Map the codes", "One test still fails.")
	w.stateport("mark", "carried on")
	w.stateport("end", "--next", "on")
	w.stateport("room", frozenPort)

	must(t, os.RemoveAll(filepath.Join(w.dir, ".stateport", "ports")))
	says(t, w.stateport("capsule"), "shared through git", "Refund in two steps", "Ship refunds", "!Handle a declined refund")
}

// wantAllThatIsStored checks that timeline gives back whatever each of so many ports stored.
func (w *workspace) wantAllThatIsStored(ports int) {
	t, files := w.t, w.portFiles()
	if len(files) != ports {
		t.Fatalf("the store has %q", files)
	}
	for _, file := range files {
		var stored, read struct {
			ID               string           `json:"port_id"`
			Timeline, Events []map[string]any // so that a key which is no longer read shows
		}
		must(t, json.Unmarshal([]byte(w.read(".stateport/ports/"+filepath.Base(file))), &stored))
		w.decode(&read, "timeline", stored.ID, "--json")
		addedOnReading := cmpopts.IgnoreMapEntries(func(key string, _ any) bool { return key == "id" || key == "port_id" })
		if diff := cmp.Diff(stored.Timeline, read.Events, addedOnReading); diff != "" {
			t.Errorf("%s: %s", stored.ID, diff)
		}
	}
}

func TestVersion2StoreWithThreads(t *testing.T) {
	t.Parallel()
	w := frozenStore(t, "version2-threads")
	w.wantAllThatIsStored(3)
	capsuleOf := func(title string) string { return ownPart(w.stateport("capsule", w.portTitled(title))) }

	says(t, capsuleOf("Stop refunds being doubled when a coupon is used"),
		"cut off by a usage limit", "FAILING `go test ./pay`", "TestRefund", "The coupon is applied twice", "Move it into Total",
		"User, in mid-turn: Leave the public API alone", "The coupon moved into Total", "Now cover partial refunds", "!dark theme")
	says(t, capsuleOf("Add a dark theme to the settings page"), "Follow the system's setting", "!Make it the default", "!coupon")
	says(t, w.stateport("list", "ports"), "done", "Tidy the changelog", "!Old name")
	w.stateport("mark", "carried on")
	w.stateport("end", "--next", "on")
}

func TestVersion2StoreWithLinks(t *testing.T) {
	t.Parallel()
	w := frozenStore(t, "version2-links")
	w.env = append(w.env, "STATEPORT_NOW=2026-12-31T04:30:00Z")
	w.wantAllThatIsStored(3)
	says(t, w.stateport("capsule", "7d62"), "# Continue: Export the ledger as CSV\n",
		"Keep the booking order", "The header is there", "undone", "!They are sorted by amount", "!Other open work")
	says(t, w.stateport("capsule", "mubt"), "cut off by a usage limit")
}

// The hook lines that the first release wrote still record and brief, and setup takes them for its own.
func TestVersion2Settings(t *testing.T) {
	t.Parallel()
	for host, files := range map[string][]string{ // the first file has the hooks
		"claude": {".claude/settings.json", ".mcp.json"},
		"codex":  {".codex/hooks.json", ".codex/config.toml"},
		"gemini": {".gemini/settings.json"},
	} {
		t.Run(host, func(t *testing.T) {
			w := frozenStore(t, "version2")
			w.write(".stateport/owner-abcdefgh", "") // as in any store that its user wrote
			for _, name := range files {
				content, err := os.ReadFile(filepath.Join(frozenSettings, "version2", strings.ReplaceAll(name[1:], "/", "_")))
				must(t, err)
				w.write(name, string(content))
			}
			says(t, w.chat(host).openThrough(files[0], "Continue, and cover partial refunds"), "# Continue: Handle a declined refund", "Amounts are whole cents")
			says(t, w.stateport("timeline", "--dialogue"), "cover partial refunds")

			w.stateport("setup", host, "--scope", "project", "--remove")
			for _, name := range files {
				if _, err := os.Stat(filepath.Join(w.dir, name)); err == nil {
					t.Errorf("%s is left:\n%s", name, w.read(name))
				}
			}
		})
	}
}

// openThrough is open, by way of the hook lines in a settings file.
func (c *chat) openThrough(file, prompt string) (told string) {
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	must(c.t, json.Unmarshal([]byte(c.workspace.read(file)), &settings))
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "BeforeAgent"} {
		for _, entry := range settings.Hooks[event] {
			hook := c.command("sh", "-c", entry.Hooks[0].Command)
			hook.Stdin = bytes.NewReader(c.payload(event, object{"source": "startup", "prompt": prompt}))
			out, err := hook.Output()
			must(c.t, err)
			told += string(out)
		}
	}
	return told
}
