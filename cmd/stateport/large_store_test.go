package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/timeline"
)

// A small store is read whole, so only these tests meet the cache as hooks and commands use it.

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

// withCache returns the workspace with STATEPORT_CACHE set, whatever the test was run with.
func (w *workspace) withCache(mode string) *workspace {
	return &workspace{t: w.t, dir: w.dir, env: append(slices.Clip(w.env), "STATEPORT_CACHE="+mode)}
}

func (w *workspace) wantSameWithoutCache(args ...string) {
	w.t.Helper()
	if diff := cmp.Diff(w.withCache("off").stateport(args...), w.withCache("").stateport(args...)); diff != "" {
		w.t.Errorf("%s:\n%s", args, diff)
	}
}

func TestAnswersOfALargeStoreAreThoseOfAllItsEvents(t *testing.T) {
	largeStores(t, func(_ *testing.T, w *workspace) {
		for _, budget := range []string{"300", "1200", "6000", "100000"} {
			w.wantSameWithoutCache("capsule", "--budget", budget)
		}
		w.wantSameWithoutCache("capsule", "00060", "--from", "evt-20")
		w.wantSameWithoutCache("status", "--json")
		w.wantSameWithoutCache("list", "ports", "--json")
		w.wantSameWithoutCache("list", "checks")
		w.wantSameWithoutCache("doctor")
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

		for _, args := range [][]string{{"list", "--all"}, {"list", "tasks", "--goal", goal}, {"show", first}, {"show", second}} {
			w.wantSameWithoutCache(append(args, "--json")...)
		}
	})
}

// An old port is overwritten, and keeps its size and time, so only a request that opens it finds anything wrong.
func TestEverydayRequestsLeaveOldPortsUnread(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t).withCache("")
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
		"status", "capsule", "timeline", "list ports", "search totals", "start Rounding", "mark Begun", "run -- git version",
		"add task Refunds --after " + task, "set " + task + " --status done --evidence README.md", "end --done",
	} {
		if noticesIt(line) {
			t.Errorf("%s read the old port", line)
		}
	}
	says(t, w.exits(1, "doctor"), filepath.Base(old)) // which reads every port
}

func TestAnOldPortIsFoundByTheEndOfItsID(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.fillAsHooks(120, 60)
	says(t, w.stateport("capsule", "00007"), "-work-00007")
	says(t, w.stateport("timeline", "00007", "--json"), "-work-00007", "evt-0060")
}

func TestStatusCountsTheTasksOfOldPorts(t *testing.T) {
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

func TestBriefingSurvivesDamageToTheCache(t *testing.T) {
	largeStores(t, func(t *testing.T, w *workspace) {
		w = w.withCache("")
		want, file := w.chat("claude").start("startup"), filepath.Join(w.dir, ".stateport", "cache", "ports.db")
		for name, damage := range map[string]func(path string) error{
			"cut short":   func(path string) error { return os.Truncate(path, 1000) },
			"overwritten": func(path string) error { return os.WriteFile(path, []byte(strings.Repeat("noise", 100_000)), 0o600) },
			"removed":     os.Remove,
		} {
			w.stateport("status") // which makes it again
			must(t, damage(file))
			if diff := cmp.Diff(want, w.chat("claude").start("startup")); diff != "" {
				t.Errorf("with the cache %s:\n%s", name, diff)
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
