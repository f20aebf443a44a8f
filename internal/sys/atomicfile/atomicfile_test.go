package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestTheTemporaryFileIsWholeBeforeItReplacesTheTarget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	holds := func(path, want string) {
		t.Helper()
		if got, err := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q: %v", path, got, want, err)
		}
	}
	if err := Write(path, 0o600, []byte("old")); err != nil {
		t.Fatal(err)
	}
	ready := func(temporary string) {
		holds(temporary, "new content")
		holds(path, "old")
	}
	if err := WriteAfter(ready, path, 0o666, []byte("new "), []byte("content")); err != nil {
		t.Fatal(err)
	}
	holds(path, "new content")
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o666 {
		t.Errorf("the mode is not the one asked for: %v, %v", info, err)
	}
}

func TestAFailureLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "folder")
	if err := os.MkdirAll(filepath.Join(folder, "inner"), 0o700); err != nil {
		t.Fatal(err)
	}
	if Write(folder, 0o600, []byte("text")) == nil || WriteUnsynced(folder, dir, []byte("text")) == nil {
		t.Error("a folder was replaced")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
