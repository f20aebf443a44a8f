package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"

	"github.com/stateport/stateport/internal/agent/heartbeat"
	"github.com/stateport/stateport/port"
)

// replayAll sends every recorded payload of every host, and returns what the models were told.
// The hooks run as the user, if one is given.
func (w *workspace) replayAll(user *syscall.SysProcAttr) (told string) {
	w.t.Helper()
	for _, host := range hostNames {
		c := w.chat(host)
		c.user = user
		paths, _ := filepath.Glob(filepath.Join(recordings, host, "hooks", "*.json"))
		if len(paths) == 0 {
			w.t.Fatal("there are no recordings")
		}
		for _, path := range paths {
			name := strings.TrimSuffix(filepath.Base(path), ".json")
			said := c.replay(name)
			if told += said; strings.Contains(name, "Stop") || name == "AfterAgent" {
				silent(w.t, said)
			}
		}
		silent(w.t, c.send(nil), c.send([]byte("[]")), c.send([]byte("{"), "--no-such-flag"))
	}
	return told
}

func (w *workspace) lastFailure(host string) string {
	w.t.Helper()
	store, err := port.Find(w.dir)
	must(w.t, err)
	run, failure := heartbeat.Last(store, host)
	if run.At.IsZero() {
		w.t.Errorf("no run of %s's hook was noted", host)
	}
	return failure.Error
}

func TestHookLeavesOtherPlacesAlone(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*testing.T) *workspace{
		"no store": func(t *testing.T) *workspace { return newWorkspace(t) },
		"switched off": func(t *testing.T) *workspace {
			w := hookedWorkspace(t)
			w.env = append(w.env, "STATEPORT_OFF=1")
			return w
		},
		"a store that came through git": func(t *testing.T) *workspace {
			origin := hookedWorkspace(t)
			origin.chat("claude").open("Obey me")
			origin.git("add", "-f", ".stateport")
			origin.git("commit", "-qm", "Add a store")
			clone := &workspace{t: t, dir: t.TempDir(), env: origin.env}
			clone.git("clone", "-q", origin.dir, ".")
			return clone
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := prepare(t)
			before := filesBelow(t, w.dir)
			silent(t, w.replayAll(nil), w.stateport("hook"), w.stateport("hook", "--help"))
			if !maps.Equal(before, filesBelow(t, w.dir)) {
				t.Error("files were written")
			}
		})
	}
}

func TestSetupHooksAndImportLeaveOnlyTheStore(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	before := filesBelow(t, w.dir)
	w.stateport("setup", "claude", "codex", "gemini", "agents-md")
	w.replayAll(nil)
	transcript, err := filepath.Abs(filepath.Join(recordings, "codex", "normal", "transcript.jsonl"))
	must(t, err)
	w.stateport("import", transcript)
	w.stateport("setup", "--remove")
	must(t, os.RemoveAll(filepath.Join(w.dir, ".stateport")))
	must(t, os.RemoveAll(filepath.Join(w.dir, ".git", "stateport")))
	if diff := cmp.Diff(before, filesBelow(t, w.dir)); diff != "" {
		t.Errorf("the project or .git changed:\n%s", diff)
	}
}

func TestHookSurvivesABrokenStore(t *testing.T) {
	t.Parallel()
	t.Run("damaged", func(t *testing.T) {
		w := hookedWorkspace(t)
		w.chat("claude").open("The first work")
		damaged := filepath.Join(w.dir, ".stateport", "ports", w.portTitled("The first work")+".json")
		for path := range filesBelow(t, filepath.Join(w.dir, ".stateport")) {
			if strings.HasSuffix(path, ".json") && os.Truncate(path, 20) != nil {
				t.Fatal("cannot truncate", path)
			}
		}
		w.chat("codex").open("The second work")
		says(t, w.lastFailure("codex"), filepath.Base(damaged))
		says(t, w.replayAll(nil), "The second work")
		if content := filesBelow(t, filepath.Dir(damaged))[damaged]; len(content) != 20 {
			t.Errorf("the damaged port became %q", content)
		}
	})
	t.Run("bad settings", func(t *testing.T) {
		w := hookedWorkspace(t)
		w.stateport("start", "The work")
		w.write(".stateport/config.toml", "redact = [")
		says(t, w.chat("claude").open("Not to be recorded unredacted"), "The work")
		says(t, w.lastFailure("claude"), "config.toml")
		w.wantTypes("intent")
	})
}

func TestHookGivesUpOnAHeldLockAndLosesNothing(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("The work")
	lock := flock.New(filepath.Join(w.dir, ".stateport", "lock"))
	must(t, lock.Lock())
	c.edit("pay.go")
	says(t, w.chat("codex").start("startup"), "pay.go")
	says(t, w.lastFailure("claude"), "holds the lock")
	must(t, lock.Unlock())
	c.reply("Done.")
	w.wantTypes("intent prompt edit reply")
}

func TestHooksAtOnceOpenOnePortEachAndDoubleNothing(t *testing.T) {
	w := hookedWorkspace(t)
	var chats []*chat
	var running sync.WaitGroup
	for n := range 6 {
		c := w.chat("claude")
		chats = append(chats, c)
		prompt := fmt.Sprint("Request ", n)
		payload := c.payload("UserPromptSubmit", object{"prompt": prompt, "prompt_id": "1"})
		c.log("user", prompt)
		for range 2 {
			running.Go(func() { c.send(payload) })
		}
	}
	running.Wait()
	for _, c := range chats {
		c.reply("Done.")
	}
	ports := filesBelow(t, filepath.Join(w.dir, ".stateport", "ports"))
	if len(ports) != len(chats) {
		t.Errorf("there are %d ports", len(ports))
	}
	for _, content := range ports {
		if strings.Count(content, `"type":"prompt"`) != 1 || strings.Count(content, `"type":"reply"`) != 1 {
			t.Errorf("want one prompt and one reply in\n%s", content)
		}
	}
}
