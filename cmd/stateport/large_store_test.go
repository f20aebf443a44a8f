package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/timeline"
)

// A small store is read whole, so only these tests meet the index as hooks and commands use it.

// largeStores runs a test on each shape of history.
func largeStores(t *testing.T, test func(*testing.T, *workspace)) {
	t.Parallel()
	for shape, fill := range map[string]func(*workspace, int, int){"hooks": (*workspace).fillAsHooks, "marks": (*workspace).fill} {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			fill(w, 120, 60)
			w.write("README.md", "An uncommitted edit.\n")
			test(t, w)
		})
	}
}

func TestCapsuleOfALargeStoreIsThatOfAllItsEvents(t *testing.T) {
	largeStores(t, func(t *testing.T, w *workspace) {
		for _, budget := range []string{"300", "1200", "6000", "100000"} {
			// With nothing rewound the flag changes no word, but has every port read.
			whole, indexed := w.stateport("capsule", "--budget", budget, "--keep-failures"), w.stateport("capsule", "--budget", budget)
			if diff := cmp.Diff(whole, indexed); diff != "" {
				t.Errorf("with a budget of %s:\n%s", budget, diff)
			}
		}
	})
}

func TestRecordsOfALargeStoreAreThoseOfAllItsEvents(t *testing.T) {
	largeStores(t, func(t *testing.T, w *workspace) {
		goal := w.add("goal", "Ship")
		first := w.add("task", "Round", "--goal", goal, "--check", "git  'status'")
		second := w.add("task", "Cap", "--after", first)
		_ = w.command(program, "end", "--done").Run() // one shape of store has an active port
		w.stateport("start", "Check")
		w.stateport("run", "--", "git", "status")
		w.stateport("end", "--next", "Go on")
		for range 12 { // so that the run is in none of the ports that are read in any case
			w.stateport("start", "Other work")
			w.stateport("run", "--", "git", "version")
			w.stateport("end", "--done")
		}
		says(t, w.stateport("show", first), "(fresh)")
		w.stateport("set", first, "--status", "done")

		newest := w.add("rule", "Keep cents")
		for _, args := range [][]string{{"list", "--all"}, {"list", "tasks", "--goal", goal}, {"show", first}, {"show", second}} {
			// Rewinding to the newest event changes no word, but has every port read.
			if diff := cmp.Diff(w.stateport(append(args, "--json", "--from", newest)...), w.stateport(append(args, "--json")...)); diff != "" {
				t.Errorf("%s:\n%s", args, diff)
			}
		}
	})
}

// An old port is overwritten, and keeps its size and time, so only a request that opens it finds anything wrong.
func TestEverydayRequestsLeaveOldPortsUnread(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.fillAsHooks(400, 30)
	old := w.portFiles()[1]
	task := w.add("task", "Round the totals")
	w.stateport("search", "totals")
	before, err := os.Stat(old)
	must(t, err)
	must(t, os.WriteFile(old, make([]byte, before.Size()), 0o600))
	must(t, os.Chtimes(old, before.ModTime(), before.ModTime()))

	noticesIt := func(line string) bool {
		printed, err := w.command(program, strings.Fields(line)...).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", line, err, printed)
		}
		return strings.Contains(string(printed), filepath.Base(old))
	}
	for _, line := range []string{
		"add rule Cents", "set " + task + " --status in_progress", "show " + task, "list", "list tasks --all", "next",
		"status", "capsule", "timeline", "search totals", "start Rounding", "mark Begun", "run -- git version",
		"add task Refunds --after " + task, "set " + task + " --status done --evidence README.md",
	} {
		if noticesIt(line) {
			t.Errorf("%s read the old port", line)
		}
	}
	if !noticesIt("list ports") {
		t.Error("a request that reads every port found nothing wrong")
	}
}

func TestAnOldPortIsFoundByTheEndOfItsID(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.fillAsHooks(120, 60)
	says(t, w.stateport("capsule", "00007"), "-work-00007")
	says(t, w.stateport("timeline", "00007", "--json"), "-work-00007", "evt-0060")
}

func TestStatusCountsTheTasksThatItDoesNotRead(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.fillAsHooks(120, 60)
	var tasks struct{ Items []struct{ Status string } }
	var status struct{ Progress struct{ Done, Total int } }
	w.decode(&tasks, "list", "tasks", "--all", "--json")
	w.decode(&status, "status", "--json")
	if all := len(tasks.Items); all < 10 || status.Progress.Total != all || status.Progress.Done != all-1 {
		t.Errorf("of %d tasks, all but one done, the status counts %+v", all, status.Progress)
	}
}

func TestBriefingSurvivesDamageToTheIndex(t *testing.T) {
	largeStores(t, func(t *testing.T, w *workspace) {
		want := w.chat("claude").start("startup")
		for name, damage := range map[string]func(path string) error{
			"cut short":   func(path string) error { return os.Truncate(path, 1000) },
			"overwritten": func(path string) error { return os.WriteFile(path, []byte(strings.Repeat("noise", 100_000)), 0o600) },
			"removed":     os.Remove,
		} {
			files, _ := filepath.Glob(filepath.Join(w.dir, ".stateport", "cache", "index", "ports-*"))
			if len(files) != 2 {
				t.Fatalf("before it is %s the index has the files %q", name, files)
			}
			for _, file := range files {
				must(t, damage(file))
				if diff := cmp.Diff(want, w.chat("claude").start("startup")); diff != "" {
					t.Errorf("with %s %s:\n%s", filepath.Base(file), name, diff)
				}
			}
		}
	})
}

// bury ends a conversation's port, and has many other conversations follow it.
func bury(w *workspace) {
	w.sleep(10 * time.Hour)
	for n := range 12 {
		c := w.chat("claude")
		c.open(fmt.Sprintf("Translate chapter%d of the handbook", n))
		c.edit(fmt.Sprintf("chapter%d/text.md", n))
		c.reply(strings.Repeat("It is translated. ", 2000))
		w.stateport("end", "--done")
	}
}

func TestAnOldPortThatIsDamagedInPlaceStopsNoRecording(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.fillAsHooks(12, 100)
	ports := w.portFiles()
	longAgo := time.Now().AddDate(0, -2, 0)
	for _, path := range ports {
		must(t, os.Chtimes(path, longAgo, longAgo))
	}
	w.stateport("status")
	newest := ports[len(ports)-1]
	var header struct {
		Sessions []timeline.Session `json:"agent_sessions"`
	}
	must(t, json.Unmarshal([]byte(w.read(strings.TrimPrefix(newest, w.dir))), &header))
	must(t, os.Truncate(newest, 1000))

	c := w.chat("claude")
	c.id = header.Sessions[0].ID
	c.ask("Round the totals half to even")
	says(t, w.stateport("capsule"), "Round the totals half to even")
	says(t, w.stateport("status"), filepath.Base(newest)+" cannot be read")
}

func TestImportRecordsAgainWhatADamagedOldPortHeld(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	c := w.chat("claude")
	c.log("user", "Round the invoice totals to whole cents")
	c.log("assistant", "They are rounded.")
	c.log("user", "Go on")
	w.stateport("import", c.transcript)
	held := w.portFiles()[0]
	w.fillAsHooks(12, 100)
	longAgo := time.Now().AddDate(0, -2, 0)
	must(t, os.Chtimes(held, longAgo, longAgo))
	says(t, w.stateport("import", c.transcript), "nothing new")
	w.stateport("status")

	must(t, os.Truncate(held, 100))
	says(t, w.exits(0, "import", c.transcript), filepath.Base(held))
	says(t, w.stateport("search", "totals"), "Round the invoice totals")
}

func TestOldConversationKeepsItsThreadInALargeStore(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.begin("Round the invoice totals to whole cents", "invoice.go")
	c.limit()
	first, _ := w.history()
	bury(w)
	says(t, w.stateport("status"), "Round the invoice totals", "usage limit")

	must(t, os.RemoveAll(filepath.Join(w.dir, ".stateport", "cache")))
	says(t, c.start("resume"), "# Continue: Round the invoice totals to whole cents\n")
	c.ask("and cover refunds as well")
	if next, _ := c.inShell().history(); next.Parent == nil || next.Parent.PortID != first.ID {
		t.Errorf("it did not go on in a child of %s: %+v", first.ID, next)
	}
	c.reply("Refunds are covered.")
	says(t, w.stateport("import", c.transcript), "nothing new")
}
