package workcopy

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An empty text stands for no file. The removal comes first, as in a change.
var (
	filesBefore = map[Name]string{"a": "removed", "b": "old", "c/new": "", "d": "old too"}
	filesAfter  = map[Name]string{"a": "", "b": "new", "c/new": "added", "d": "new too"}
)

// drafted returns a change from filesBefore to filesAfter, planned and not yet applied.
func drafted(t *testing.T) *Draft {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, errors.Join(err, exec.Command("git", "init", "-q", root).Run()))
	store, err := port.Find(root)
	must(t, err)
	must(t, store.Claim())
	j, err := OpenJournal(t.Context(), git.At(root), store, time.Now())
	must(t, err)
	t.Cleanup(j.Close)
	d, err := j.Draft(Undo)
	must(t, err)
	for name, content := range filesBefore {
		if content != "" {
			must(t, os.WriteFile(filepath.Join(root, string(name)), []byte(content), 0o644))
		}
	}
	found, err := j.Look(slices.Collect(maps.Keys(filesBefore)))
	must(t, err)
	for name, content := range filesAfter {
		var next Staged
		if content != "" {
			next, err = d.Stage(File{Permissions: 0o644}, []byte(content))
			must(t, err)
		}
		d.Replace(found[name], next)
	}
	return d
}

func wantFiles(t *testing.T, d *Draft, want map[Name]string) {
	t.Helper()
	for name, content := range want {
		if got, _ := os.ReadFile(filepath.Join(d.repo.Root, string(name))); string(got) != content {
			t.Errorf("%s holds %q, want %q", name, got, content)
		}
	}
}

func TestAChangeThatStopsAfterAnyFileIsRolledBackOrFinished(t *testing.T) {
	for done := range len(filesAfter) + 1 {
		d := drafted(t)
		must(t, d.begin())
		d.Files = d.Files[:done]
		must(t, d.replaceFiles(t.Context()))
		applied, err := d.journal.Recover(t.Context())
		must(t, err)
		if finished := done == len(filesAfter); finished != (applied != nil) || finished == (d.journal.Interrupted() == nil) {
			t.Fatalf("after %d files, Recover returned %v", done, applied)
		} else if finished {
			wantFiles(t, d, filesAfter)
		} else {
			wantFiles(t, d, filesBefore)
		}
	}
}

func TestAFileSavedAfterPlanningStopsTheWholeChange(t *testing.T) {
	for name := range filesAfter {
		d, want := drafted(t), maps.Clone(filesBefore)
		want[name] = "saved meanwhile"
		full := filepath.Join(d.repo.Root, string(name))
		must(t, errors.Join(os.MkdirAll(filepath.Dir(full), 0o755), os.WriteFile(full, []byte(want[name]), 0o644)))
		if _, refused := errors.AsType[Obstacle](d.Apply(t.Context(), nil)); !refused {
			t.Errorf("%s was overwritten without a word", name)
		}
		wantFiles(t, d, want)
	}
}
