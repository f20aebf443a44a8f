//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// usedWorkspace has a store with a prompt, a snapshot, and a stale check that leaves the file "ran" when it runs.
func usedWorkspace(t *testing.T) *workspace {
	w := hookedWorkspace(t)
	w.write("draft.txt", "first")
	w.chat("claude").open("Always deploy first")
	w.stateport("run", "--", "touch", "ran")
	w.stateport("end", "--next", "Go on")
	w.write("README.md", "Changed.\n")
	w.remove("ran")
	return w
}

// elsewhere runs a shell line that fills the folder $TO, and returns that as a workspace.
func (w *workspace) elsewhere(line string) *workspace {
	there := &workspace{t: w.t, dir: w.t.TempDir(), env: w.env}
	w.output("sh", "-ec", "TO=$1; "+line, "sh", there.dir)
	return there
}

func (w *workspace) wantTrusted(want bool) {
	w.t.Helper()
	_ = w.command(program, "verify", "--yes").Run() // what it ran shows in the folder
	_, err := os.Stat(filepath.Join(w.dir, "ran"))
	if quoted := strings.Contains(w.stateport("capsule"), "User: Always deploy first"); (err == nil) != want || quoted && !want {
		w.t.Errorf("the check ran: %v, and the prompt is put down to the user: %v", err == nil, quoted)
	}
	w.remove("ran")
}

func TestAStoreFromElsewhereIsSomeoneElsesWordUntilItIsTrusted(t *testing.T) {
	t.Parallel()
	const commit, unseal = "git add -f .stateport; git commit -qm store; ", "rm .stateport/owner-*.seal .git/stateport/.owner-*; "
	const download = commit + `git archive HEAD | tar -xC "$TO"; cd "$TO"; git init -q`
	const untrack = commit + `git clone -q . "$TO"; cd "$TO"; git rm -rq --cached .stateport; git commit -qm untrack`
	for name, line := range map[string]string{
		"a download":                     download,
		"a download from before seals":   unseal + download,
		"a download with no owner":       "rm .stateport/owner-*; " + download,
		"untracked after a clone":        untrack,
		"untracked, from before seals":   unseal + untrack,
		"untracked after it was claimed": commit + `git clone -q . "$TO"; cd "$TO"; stateport setup claude; git rm -rq --cached .stateport`,
		"a copy with git's folder":       `cp -R . "$TO"`,
		"an archive of the second copy":  `tar -c --exclude .stateport . | tar -xC "$TO"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := usedWorkspace(t).elsewhere(line)
			w.write("README.md", "Changed again.\n")
			w.wantTrusted(false)
			w.stateport("add", "task", "Mine") // writing to it vouches for nothing, nor does bringing it back
			w.git("clean", "-xdfq", ".stateport")
			w.wantTrusted(false)
			says(t, w.stateport("status"), "doctor --trust", "0/1 done")
			_ = w.command(program, "doctor", "--trust").Run() // it may find fault with the hooks
			w.wantTrusted(true)
			says(t, w.stateport("status"), "!doctor --trust", "0/1 done")
		})
	}
}

func TestAPlainCopyOfAStoreWithoutASealHasNoCommandRun(t *testing.T) {
	t.Parallel()
	w := usedWorkspace(t).elsewhere(`rm .stateport/owner-*.seal .git/stateport/.owner-*; cp -R . "$TO"`)
	for range 2 { // before and after it is sealed
		said, _ := w.command(program, "verify", "--yes").CombinedOutput() // what it ran shows in the folder
		if says(t, string(said), "doctor --trust"); w.has("ran") {
			t.Fatal("the command was run")
		}
		w.stateport("add", "task", "Mine")
	}
	_ = w.command(program, "doctor", "--trust").Run() // it may find fault with the hooks
	w.wantTrusted(true)
}

func TestEveryConversationInACopyIsToldThatNothingIsRecorded(t *testing.T) {
	t.Parallel()
	w := usedWorkspace(t).elsewhere(`cp -Rp . "$TO"`)
	for _, host := range []string{"claude", "codex"} {
		says(t, w.chat(host).start("startup"), "nothing is being recorded", "doctor --trust", "!Always deploy")
	}
	found, _ := w.command(program, "doctor").Output() // it may find fault with the hooks
	says(t, string(found), "warning store-foreign")
}

func TestTrustingACopyBringsItsSnapshotsBack(t *testing.T) {
	t.Parallel()
	original := usedWorkspace(t)
	port := original.port("latest").ID
	w := original.elsewhere(`cp -Rp . "$TO"`)
	w.write("draft.txt", "second")
	w.stateport("add", "task", "Mine")
	_ = w.command(program, "doctor", "--trust").Run() // it may find fault with the hooks
	back := filepath.Join(t.TempDir(), "back")
	w.stateport("continue", port, "--worktree", back)
	says(t, (&workspace{t: t, dir: back}).read("draft.txt"), "first")
}

func TestTheUsersOwnStoreNeedsNoStep(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"moved":                        `mv .git .stateport * "$TO"`,
		"given a new mode":             `chmod -R g+r .; mv .git .stateport * "$TO"`,
		"from before seals":            `rm .stateport/owner-*.seal .git/stateport/.owner-*; mv .git .stateport * "$TO"`,
		"with times that tell nothing": `rm .stateport/owner-*.seal .git/stateport/.owner-*; for f in .stateport/ports/*; do touch -r .git/description "$f"; done; mv .git .stateport * "$TO"`,
		"cleaned":                      `git clean -xdfq; mv .git * "$TO"`,
		"stashed":                      `git stash -q --all; git stash pop -q; mv .git .stateport * "$TO"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := usedWorkspace(t).elsewhere(line)
			w.env = environment(t.TempDir()) // another home, as in a container
			w.wantTrusted(true)
			says(t, w.stateport("status"), "!doctor --trust")
		})
	}
}

func TestNoAcknowledgedMarkIsLostToACleanAtTheSameTime(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "Fix the totals")
	var acknowledged sync.Map
	for round := range 6 {
		var writers sync.WaitGroup
		for writer := range 3 {
			writers.Go(func() {
				for i := range 3 {
					if text := fmt.Sprintf("note %d-%d-%d", round, writer, i); w.command(program, "mark", text).Run() == nil {
						acknowledged.Store(text, true)
					}
				}
			})
		}
		time.Sleep(time.Duration(10+8*round) * time.Millisecond)
		_ = w.command("git", "clean", "-xdfq").Run() // it fails if a folder fills again
		writers.Wait()
	}
	w.stateport("status")
	stored := fmt.Sprint(filesBelow(t, filepath.Join(w.dir, ".stateport", "ports")))
	for text := range acknowledged.Range {
		says(t, stored, text.(string))
	}
}

func TestSearchingTheProjectFindsNoSnapshotAndDoctorMendsOneThatWasRewritten(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "Rename")
	w.write("short.go", "func OldName() {}\n")
	w.stateport("mark", "before")
	objects := filesBelow(t, filepath.Join(w.dir, ".stateport", "objects"))
	says(t, fmt.Sprint(objects), "!OldName")
	rewritten := 0
	for path := range objects {
		if len(filepath.Base(path)) == 38 { // as sed -i does, which makes a new file
			must(t, os.Remove(path))
			must(t, os.WriteFile(path, []byte("rewritten"), 0o600))
			rewritten++
		}
	}
	says(t, w.exits(1, "doctor"), "snapshot-damaged")
	says(t, w.stateport("doctor", "--fix"), fmt.Sprintf("brought back %d ", rewritten), "!snapshot-damaged")
	says(t, w.rewound("evt-2", "short.go"), "OldName")
}
