package evidence

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

func TestAPortThatWasReadInPartIsJudgedWhole(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	run := func(args ...string) string {
		out, err := (&git.Repo{Root: root}).Output(t.Context(), append([]string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, args...)...)
		must(err)
		return out
	}
	run("init", "-b", "main")
	run("commit", "--allow-empty", "-m", "Begin")
	run("switch", "-c", "feat")
	must(os.WriteFile(filepath.Join(root, "a.go"), []byte("new\n"), 0o644))
	run("add", "a.go")
	run("commit", "-m", "Add")

	// Only the event in the middle knows of the branch.
	now := time.Now()
	p := &timeline.Port{Title: "Add", Status: timeline.Paused, CreatedAt: now, Branch: "main", Events: []*timeline.Event{
		{Type: timeline.Intent, CreatedAt: now},
		{Type: timeline.Reply, CreatedAt: now, Snapshot: &timeline.Snapshot{Branch: "feat", Head: run("rev-parse", "HEAD")}},
		{Type: timeline.Handoff, CreatedAt: now},
	}}
	store, err := port.Find(root)
	must(err)
	must(store.Write(t.Context(), func(w *port.Writer) error { return w.Create(p) }))
	p, _ = timeline.Split(p)

	run("switch", "main")
	if New(git.At(root), store).Branches(t.Context()).Merged(p) {
		t.Error("it is merged before the squash")
	}
	run("merge", "--squash", "feat")
	run("commit", "-m", "Squashed")
	if !New(git.At(root), store).Branches(t.Context()).Merged(p) {
		t.Error("it is not merged after the squash")
	}
}
