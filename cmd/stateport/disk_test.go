package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// randomBytes returns bytes that do not compress, the same for the same seed.
func randomBytes(seed, size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(content) // it cannot fail
	return string(content)
}

// usage counts the files below a folder of the workspace, and their bytes.
func (w *workspace) usage(folder string) (files int, bytes int64) {
	must(w.t, filepath.WalkDir(filepath.Join(w.dir, folder), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files, bytes = files+1, bytes+info.Size()
		}
		return err
	}))
	return files, bytes
}

// rewound returns a file as it is in a new worktree made at an event.
func (w *workspace) rewound(event, file string) string {
	dir := filepath.Join(w.t.TempDir(), "again")
	w.stateport("continue", "--from", event, "--worktree", dir)
	content, err := os.ReadFile(filepath.Join(dir, file))
	must(w.t, err)
	return string(content)
}

func TestWritesKeepSnapshotsPackedAndUnderTheBound(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write(".stateport/config.toml", "snapshot_mb = 12\n")
	w.stateport("start", "train")
	const turns, parts = 6, 60
	for turn := range turns {
		for part := range parts {
			w.write(fmt.Sprintf("part%d.bin", part), randomBytes(turn, 100_000)+fmt.Sprint(part)+randomBytes(part, 100))
		}
		w.stateport("mark", fmt.Sprint("turn ", turn))
	}
	for _, folder := range []string{".stateport/objects", ".git/stateport/objects"} {
		if files, bytes := w.usage(folder); bytes > 12e6 || files > parts {
			t.Errorf("%s has %d files and %d bytes", folder, files, bytes)
		}
	}
	if got := w.rewound(fmt.Sprint("evt-", turns+1), "part7.bin"); !strings.HasPrefix(got, randomBytes(turns-1, 100_000)) {
		t.Error("the newest snapshot is not whole")
	}
}

func TestALargeFileThatKeepsChangingIsNotAlwaysStored(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("model.bin", "small")
	w.git("add", "model.bin")
	w.git("commit", "-m", "Add the model")
	w.stateport("start", "train")
	trees := map[string]bool{}
	for turn := range 5 {
		w.write("model.bin", randomBytes(turn, 4<<20))
		w.stateport("mark", "trained")
		snapshot := w.port("latest").Events[turn+1].Snapshot
		if trees[snapshot.Tree] = true; (snapshot.Unstored != nil) != (turn >= 2) {
			t.Errorf("in turn %d it left out %v", turn, snapshot.Unstored)
		}
	}
	if _, bytes := w.usage(".stateport/objects"); bytes > 10<<20 || len(trees) != 5 {
		t.Errorf("%d bytes in %d different snapshots", bytes, len(trees))
	}
}

// remove deletes whatever in the workspace matches the patterns.
func (w *workspace) remove(patterns ...string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(w.dir, pattern)) // the patterns are sound
		for _, path := range paths {
			must(w.t, os.RemoveAll(path))
		}
	}
}

func TestAStoreThatIsUsedWhileGitRemovesItIsNotLost(t *testing.T) {
	t.Parallel()
	owner, record := []string{".stateport/owner-*", ".stateport/lock"}, []string{".stateport/ports", ".stateport/config.toml"}
	for name, order := range map[string][2][]string{"owner first": {owner, record}, "ports first": {record, owner}} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write(".stateport/config.toml", "budget = 900\n")
			w.stateport("start", "Fix the totals")
			w.stateport("mark", "-t", "decision", "Round half to even")
			w.remove(order[0]...)
			w.stateport("add", "task", "Meanwhile")
			w.remove(order[1]...)
			w.write(".stateport/lock", "") // as a writer that had begun before leaves it
			says(t, w.stateport("capsule"), "Round half to even")
			w.stateport("add", "task", "Afterwards")
			w.git("clean", "-xdfq")
			says(t, w.stateport("capsule"), "Round half to even", "Meanwhile", "Afterwards")
			says(t, w.read(".stateport/config.toml"), "900")
		})
	}
}

func TestASnapshotThatCouldNotBeCopiedIsCopiedLater(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "Fix the totals")
	copied := filepath.Join(w.dir, ".git", "stateport")
	must(t, os.Rename(copied, copied+"-aside"))
	w.write(".git/stateport", "A file in the folder's place keeps it from being written, as a sandbox does.")
	w.write("totals.go", "first")
	w.stateport("mark", "In the sandbox")
	must(t, errors.Join(os.Remove(copied), os.Rename(copied+"-aside", copied)))
	w.write("totals.go", "second")
	w.stateport("mark", "Outside it")
	w.git("clean", "-xdfq")
	if first, second := w.rewound("evt-2", "totals.go"), w.rewound("evt-3", "totals.go"); first != "first" || second != "second" {
		t.Errorf("the snapshots hold %q and %q", first, second)
	}
}

func TestAPortRemovedByHandLeavesTheSecondCopy(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "Private")
	w.stateport("end", "--done")
	w.remove(".stateport/ports/*private*")
	earlier := time.Now().Add(-2 * time.Minute)
	must(t, os.Chtimes(filepath.Join(w.dir, ".stateport", "ports"), earlier, earlier))
	w.stateport("start", "Public")
	w.git("clean", "-xdfq")
	if ports := w.stateport("list", "ports"); strings.Contains(ports, "Private") || !strings.Contains(ports, "Public") {
		t.Errorf("the ports are:\n%s", ports)
	}
}

func TestStatusAfterSetupSaysThatAgentsRecordByThemselves(t *testing.T) {
	t.Parallel()
	says(t, hookedWorkspace(t).stateport("status"), "records from its first prompt", "stateport start")
}

func TestDoctorSeesThatACleanTookTheHooks(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.chat("codex").open("Fix the totals")
	w.git("clean", "-xdfq")
	says(t, w.stateport("doctor"), "warning hook-removed", "codex is no longer set up", "!Nothing is wrong")
	said, err := w.command(program, "setup", "codex").CombinedOutput()
	if err != nil {
		t.Fatal(err)
	}
	says(t, string(said), "Restart any agent")
	says(t, w.stateport("doctor"), "The codex hook last ran", "!never ran", "!hook-removed")
}

func TestAnAgentIsToldWhatIsWrongWithTheStore(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Fix the totals")
	says(t, c.shell("git clean -xdf", "", func() { w.git("clean", "-xdfq") }), "brought back", "stateport setup")

	w.write(".stateport/config.toml", "budget = = 2\n")
	says(t, w.chat("claude").start("startup"), "Nothing is being recorded", "config.toml")
	w.write(".stateport/config.toml", "")
	w.write(".stateport/ports/2026-01-01-torn-aaaa.json", "{")
	says(t, w.chat("claude").start("startup"), "Fix the totals", "torn-aaaa.json cannot be read")
	says(t, w.stateport("status"), "torn-aaaa.json cannot be read")
}

func TestIdleHoursMayBeAFraction(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.write(".stateport/config.toml", "idle_hours = 0.5\n")
	c := w.chat("claude")
	c.open("Fix the totals")
	c.reply("Begun.")
	for _, step := range []struct {
		idle  time.Duration
		ports int
	}{{20 * time.Minute, 1}, {40 * time.Minute, 2}} {
		w.sleep(step.idle)
		c.ask(fmt.Sprint("Go on after ", step.idle))
		c.reply(fmt.Sprint("Going on after ", step.idle))
		if ports, _ := w.usage(".stateport/ports"); ports != step.ports {
			t.Errorf("after %v there are %d ports, want %d", step.idle, ports, step.ports)
		}
	}
}

func TestARunningCheckOutlivesForgetAndTheCache(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("The door code is swordfish")
	c.shell("make test", "", func() {
		w.stateport("forget", "evt-2")
		w.remove(".stateport/cache")
	})
	says(t, w.stateport("capsule"), "FRESH `make test`")
}

func TestAHugeFileIsNotRead(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	must(t, os.Truncate(filepath.Join(w.dir, "README.md"), 900<<20))
	w.chat("claude").open("Load the new data")
	_, events := w.history()
	last := events[len(events)-1]
	if _, bytes := w.usage(".stateport"); last.Text != "Load the new data" || fmt.Sprint(last.Snapshot.Unstored) != "[README.md]" || bytes > 1<<20 {
		t.Errorf("the store has %d bytes, and ends with %+v", bytes, last)
	}
}

func TestUpkeepClearsWhatKilledProcessesLeft(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "work")
	litter := []string{"objects/pack/tmp_pack_x", "objects/pack/pack-" + strings.Repeat("a", 40) + ".pack", "objects/ab/tmp_obj_x", "cache/scratch/1"}
	earlier := time.Now().Add(-2 * time.Hour)
	for _, name := range litter {
		w.write(".stateport/"+name, "partial")
		must(t, os.Chtimes(filepath.Join(w.dir, ".stateport", name), earlier, earlier))
	}
	w.write(".stateport/objects/pack/tmp_pack_new", "still being written")
	w.write(".stateport/objects/info/upkeep", time.Now().Add(-25*time.Hour).Format(time.RFC3339))
	w.stateport("mark", "a day later")
	for _, name := range litter {
		if _, err := os.Stat(filepath.Join(w.dir, ".stateport", name)); err == nil {
			t.Errorf("%s is still there", name)
		}
	}
	w.read(".stateport/objects/pack/tmp_pack_new")
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	path := filepath.Join(w.dir, "draft.txt")
	w.write("draft.txt", "one")
	w.stateport("start", "draft")
	info, err := os.Stat(path)
	must(t, err)
	w.write("draft.txt", "two")
	must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	w.stateport("mark", "redrafted")
	if got := w.rewound("evt-2", "draft.txt"); got != "two" {
		t.Errorf("got %q", got)
	}
}
