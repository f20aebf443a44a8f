package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// randomBytes returns bytes that do not compress, the same for the same seed.
func randomBytes(seed byte, size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content) // it cannot fail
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
			w.write(fmt.Sprintf("part%d.bin", part), randomBytes(byte(turn), 100_000)+fmt.Sprint(part)+randomBytes(byte(part), 100))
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
		w.write("model.bin", randomBytes(byte(turn), 4<<20))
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
