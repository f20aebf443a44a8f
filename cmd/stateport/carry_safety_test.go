package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
)

// handedOver returns two machines that both have the laptop's unfinished work, on a branch.
func handedOver(t *testing.T) (laptop, desktop *workspace) {
	t.Helper()
	laptop, _ = newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.sh("git switch -qc fix; echo fixed > pay/retry.go; git commit -qam Fix; echo 'a day of work' > new.go; echo more >> README.md")
	laptop.stateport("push")
	desktop = laptop.otherMachine()
	desktop.stateport("pull")
	return laptop, desktop
}

func TestWorkThatWasLeftBehindIsNotReplaced(t *testing.T) {
	t.Parallel()
	for name, aside := range map[string]string{
		"a stash":                   "git stash -qu; echo other > new.go; echo other > README.md",
		"a stash of one file":       "git stash -qu -- new.go",
		"a stash and a branch":      "git stash -qu; git switch -qc hotfix; echo x > pay/old.go",
		"another branch":            "git switch -qc aside; git add new.go; git commit -qm Aside; git switch -q fix",
		"a folder elsewhere":        "mv new.go ..; git checkout -q .; echo x > pay/old.go",
		"a commit on a side branch": "git branch aside; git reset -q --keep HEAD~; echo other > pay/retry.go",
		"a commit that is dropped":  "git reset -q --keep HEAD~",
		"a commit in a stash":       "git stash -qu; git reset -q HEAD~; git stash -qu; git stash pop -q stash@{1}; echo other > pay/retry.go",
		"a tag":                     "git switch -q --detach; git add new.go; git commit -qm Aside; git tag aside; git switch -q fix",
		"a branch on the remote":    "git add new.go; git commit -qm Aside; git push -q origin HEAD:aside; git reset -q --keep HEAD~",
		"another worktree":          "git worktree add -qb aside .git/aside; mv new.go .git/aside",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			laptop, desktop := handedOver(t)
			code := laptop.code()
			desktop.sh(aside)
			desktop.stateport("push")
			desktop.write("later", "and a second push")
			desktop.stateport("push")
			says(t, laptop.exits(0, "pull"), "was not restored", "--worktree")
			laptop.wantCode(code)
		})
	}
}

func TestCommitsAreReplacedOnlyByWorkOnAllTheirFiles(t *testing.T) {
	t.Parallel()
	laptop, desktop := handedOver(t)
	laptop.sh("echo x > scratch; git add -A; git commit -qm More; git rm -q scratch; git commit -qm Tidy")
	laptop.stateport("push")
	desktop.stateport("pull")
	desktop.sh("git reset -q --soft HEAD~3; git commit -qm Squashed")
	desktop.stateport("push")
	says(t, laptop.exits(0, "pull"), "restored in")

	laptop.sh("echo a > one.go; echo b > two.go; git add -A; git commit -qm Two")
	laptop.stateport("push")
	desktop.stateport("pull")
	desktop.sh("git reset -q --hard HEAD~; echo other > one.go")
	desktop.stateport("push")
	says(t, laptop.exits(0, "pull"), "has commits here")
}

func TestWorkThatIsTakenOutOfTheStashTravelsAgain(t *testing.T) {
	t.Parallel()
	laptop, desktop := handedOver(t)
	desktop.sh("git stash -qu -- new.go")
	desktop.stateport("push")
	third := laptop.otherMachine()
	third.stateport("pull")
	third.write("README.md", "from the third machine")
	third.stateport("push")
	says(t, laptop.exits(0, "pull"), "has put them aside")

	desktop.sh("git stash pop -q; echo more >> new.go")
	desktop.stateport("push")
	laptop.stateport("pull")
	laptop.wantCode(desktop.code())
}

func TestUndoTakesBackAPull(t *testing.T) {
	t.Parallel()
	laptop, desktop := handedOver(t)
	pulled := desktop.code()
	says(t, desktop.exits(0, "undo"), "Undid the last pull", "Now on:   main")
	desktop.wantCode(laptop.clone().code())
	desktop.stateport("undo", "--redo")
	desktop.wantCode(pulled)

	own := laptop.code()
	desktop.sh("echo 'another way' > new.go; git add -A; git commit -qm Finish")
	desktop.stateport("push")
	laptop.stateport("pull")
	_, reset, _ := strings.Cut(laptop.exits(0, "undo"), "move it back as well: ")
	says(t, laptop.git("log", "-1"), "Finish")
	laptop.sh(reset)
	laptop.wantCode(own)

	// What the laptop pushes now has not gone on from the desktop's work.
	desktop.write("new.go", "a third way")
	desktop.stateport("push")
	laptop.stateport("pull")
	laptop.stateport("undo")
	laptop.write("new.go", "the laptop's way after all")
	laptop.stateport("push")
	says(t, desktop.exits(0, "pull")+desktop.read("new.go"), "was not restored", "a third way")
}

func TestAPullThatWasUndoneCanBeMadeAgain(t *testing.T) {
	t.Parallel()
	laptop, desktop := handedOver(t)
	desktop.sh("echo 'another way' > new.go; echo more > more.go; git add -A; git commit -qm Finish")
	desktop.stateport("push")
	laptop.stateport("pull")
	pulled := laptop.code()
	laptop.stateport("undo")
	laptop.write("more.go", "mine")
	says(t, laptop.exits(0, "pull"), "changes of its own (more.go)")
	laptop.sh("rm more.go")
	says(t, laptop.exits(0, "pull"), "restored in")
	laptop.wantCode(pulled)

	desktop.sh("echo last > last.go; git add -A; git commit -qm Last")
	desktop.stateport("push")
	laptop.stateport("pull")
	laptop.sh("git commit -q --allow-empty -m Mine")
	says(t, laptop.exits(0, "undo"), "last.go", "!git reset")
}

func TestAKilledPullIsCompletedByTheNext(t *testing.T) {
	t.Parallel()
	laptop, desktop := handedOver(t)
	before := laptop.code()
	desktop.sh("git switch -qc next; git add new.go; git commit -qm Next; echo x > staged; git add staged; rm pay/old.go")
	desktop.stateport("push")
	after := desktop.code()
	for n, finished := 6, false; !finished; n++ { // the first few only fetch
		if finished = laptop.killedAtGit(n).finishes("pull"); !finished {
			laptop.stateport("pull")
		}
		laptop.wantCode(after)
		laptop.stateport("undo")
		laptop.wantCode(before)
	}
}

func TestPullTrustsNoOldLook(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.sh("git switch -qc fix; echo x > pay/retry.go; git commit -qam Fix; echo y > README.md")
	laptop.stateport("push")

	// A filter runs in the middle of a pull, as an editor might.
	saving := laptop.otherMachine()
	saving.write(".git/info/attributes", "pay/retry.go filter=editor\n")
	saving.git("config", "filter.editor.smudge", "echo typed > README.md; cat")
	says(t, saving.exits(0, "pull")+saving.read("README.md"), "changed meanwhile", "typed")

	failing := laptop.otherMachine()
	failing.git("branch", "fix/old")
	failing.exits(1, "pull")
	failing.sh("git branch -qD fix/old; git rm -q pay/old.go; echo staged >> README.md; git add README.md; git show HEAD:README.md > README.md")
	code := failing.code()
	says(t, failing.exits(0, "pull"), "was not restored")
	failing.wantCode(code)
}

func TestPullDoesNotMoveToOlderCode(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	desktop := laptop.otherMachine()
	desktop.stateport("start", "An experiment")
	desktop.sh("git switch -qc experiment; echo junk > junk.go")
	desktop.stateport("push")
	laptop.stateport("start", "The feature")
	laptop.sh("git switch -qc feature; echo 1 > a.go; git add a.go; git commit -qm One")
	laptop.stateport("push")
	code := laptop.code()
	says(t, laptop.exits(0, "pull"), "older", "--worktree")
	laptop.wantCode(code)
	says(t, laptop.stateport("capsule"), "# Continue: The feature")
}

func TestACapsuleSaysThatTheCodeWasLeft(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	c := laptop.chat("claude")
	laptop.stateport("setup", "claude", "--scope", "user")
	laptop.stateport("add", "rule", "Keep amounts in cents")
	c.open("Add jitter to the retries")
	c.edit("pay/jitter.go")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.write("README.md", "other work")
	says(t, desktop.exits(0, "pull"), "was not restored")
	says(t, desktop.stateport("capsule"), "and not here")
	says(t, desktop.stateport("status"), "Add jitter")

	// A port that both machines have stays the default.
	laptop, desktop = handedOver(t)
	laptop.write("new.go", "a second day of work")
	laptop.stateport("mark", "-t", "next", "Finish new.go")
	laptop.stateport("push")
	desktop.write("README.md", "other work")
	desktop.stateport("pull")
	says(t, desktop.stateport("capsule"), "Finish new.go", "and not here", "!Left uncommitted: README.md")
	desktop.sh("git stash -qu")
	desktop.stateport("pull")
	says(t, desktop.stateport("capsule"), "Finish new.go", "!not here")
	desktop.stateport("undo")
	says(t, desktop.stateport("capsule"), "Finish new.go", "and not here")
	desktop.stateport("undo", "--redo")
	says(t, desktop.stateport("capsule"), "Finish new.go", "!not here")
}

func TestAnEditToAFileThatSetupWroteTravels(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.write("AGENTS.md", "# Rules\n")
	laptop.commit("Add rules")
	laptop.git("push", "-q")
	desktop := laptop.otherMachine()
	desktop.stateport("setup", "claude", "agents-md")
	laptop.stateport("setup", "claude")
	laptop.stateport("start", "Mend it")
	laptop.replace(".mcp.json", `"mcpServers": {`, `"mcpServers": {"db": {"command": "pg-mcp"},`)
	laptop.write("AGENTS.md", "# Rules\n\nKeep amounts in cents.\n")
	laptop.stateport("push")
	says(t, desktop.exits(0, "pull")+desktop.read(".mcp.json")+desktop.read("AGENTS.md"), "restored", "pg-mcp", "in cents", "stateport:begin")
	desktop.write("README.md", "from the desktop")
	desktop.stateport("push")
	says(t, laptop.exits(0, "pull")+laptop.read(".mcp.json"), "restored", "pg-mcp")
}

func TestOrdinaryGitSetups(t *testing.T) {
	t.Parallel()
	const submodule = "git init -q ../lib; git -C ../lib commit -qm One --allow-empty; git -c protocol.file.allow=always submodule -q add $PWD/../lib lib; git commit -qm Lib; git push -q"
	const fetchSubmodule = "git pull -q; git -c protocol.file.allow=always submodule -q update --init"
	for name, c := range map[string]struct{ before, there, here, said, status string }{
		"a clone that has not fetched": {there: "git commit -qm Pushed --allow-empty; git push -q"},
		"an orphan branch":             {there: "git switch -q --orphan pages; echo x > index.html; git add .; git commit -qm Site"},
		"one with no commit yet":       {there: "git switch -q --orphan pages"},
		"a pruned base": {there: `git switch -qc fix; echo x > fix.go; git add .; git commit -qm Fix; git push -qu origin fix
			git -C "$(git remote get-url origin)" branch -qD fix; git -C "$(git remote get-url origin)" gc -q --prune=now`},
		"a fork": {
			before: "git clone -q --bare . ../fork.git; git remote add fork $PWD/../fork.git; git config remote.pushDefault fork",
			here:   "git remote add mine $PWD/../fork.git; git config branch.main.pushRemote mine", said: "Pulled from mine",
		},
		"another address for pushing": {
			before: "git clone -q --bare . ../fork.git; git config remote.origin.pushurl $PWD/../fork.git",
			here:   "git config remote.origin.pushurl $PWD/../fork.git",
		},
		"an address that only this repository's settings give": {here: `git config -f ~/job.inc "url.$(git remote get-url origin).insteadOf" /nowhere
			git config --global "includeIf.gitdir:$PWD/.git.path" ~/job.inc; git remote set-url origin /nowhere`},
		"a sparse checkout": {
			there: "echo x > pay/retry.go; mkdir api web; echo x > api/new; echo x > web/new; git add .; git commit -qm Both",
			here:  "git sparse-checkout set web", said: "README.md\nweb\nwork",
		},
		"a staged submodule": {there: "mkdir sub; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub", status: "A  sub\n"},
		"a moved submodule": {
			before: submodule, there: "git -C lib commit -qm Two --allow-empty; git commit -qam Bump",
			here: fetchSubmodule, said: "git submodule update", status: " M lib\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			laptop, _ := newLaptop(t)
			desktop := laptop.otherMachine()
			laptop.stateport("start", "Mend it")
			laptop.sh(c.before)
			desktop.sh(c.here)
			laptop.sh(c.there + "\necho unfinished > work")
			laptop.stateport("push")
			says(t, desktop.exits(0, "pull")+desktop.output("ls"), "restored", c.said)
			if got, want := desktop.git("status", "--short"), c.status+"?? work\n"; got != want {
				t.Errorf("the status is %q, want %q", got, want)
			}
			says(t, desktop.git("status", "--porcelain=v2", "--branch"), strings.Join(strings.SplitAfter(laptop.git("status", "--porcelain=v2", "--branch"), "\n")[:2], ""))
		})
	}
}

func TestARenamedProjectPushesAndItsOtherWorktreesAreListed(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.stateport("push")
	must(t, os.Rename(laptop.dir, laptop.dir+"-renamed"))
	laptop.dir += "-renamed"
	linked := &workspace{t: t, dir: filepath.Join(t.TempDir(), "linked"), env: laptop.env}
	laptop.git("worktree", "add", "-qb", "side", linked.dir)
	linked.stateport("start", "Make it allocate once")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	says(t, desktop.exits(0, "pull"), "on side: Make it allocate once")
	says(t, desktop.stateport("status"), "Make it allocate once")
}

// firstFormat returns an empty clone with the key that the release d45ebde pushed the files in testdata/pushed with.
func firstFormat(t *testing.T, keyComment string) (w *workspace, file string) {
	t.Helper()
	frozen, err := filepath.Abs("testdata/pushed")
	must(t, err)
	origin := filepath.Join(t.TempDir(), "shop.git")
	w = &workspace{t: t, dir: t.TempDir(), env: environment(t.TempDir())}
	w.git("clone", "-q", "--mirror", filepath.Join(frozen, "version1.bundle"), origin)
	w.git("clone", "-q", origin, ".")
	w.sh("(echo '" + keyComment + "'; cat " + filepath.Join(frozen, "key") + ") | stateport key --set")
	return w, filepath.Join(frozen, "version1.stateport")
}

func TestTheFirstFormatIsStillPulled(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"remote", "file"} {
		w, from := firstFormat(t, "")
		if way == "remote" {
			from = "origin"
		}
		says(t, w.exits(0, "pull", from), "3 new events", "fix, with 1 unpushed commit and 4 uncommitted files", "is not signed")
		says(t, w.git("status", "--short")+w.git("show", ":staged.txt")+w.read("run")+w.read("committed.txt"),
			" M README.md\n D old.txt\nAM staged.txt\n?? run\nas staged\n#!/bin/sh\r\ncommitted\n")
		says(t, w.stateport("capsule"), "Mend the double charge", "Cap retries at three", "FRESH `git version`")
	}
}

func identityOf(w *workspace) *age.X25519Identity {
	w.t.Helper()
	identity, err := age.ParseX25519Identity(strings.TrimSpace(w.stateport("key")))
	must(w.t, err)
	return identity
}

func TestOnlyAHolderOfTheSecretCanWriteAPush(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	stranger, file := laptop.clone(), filepath.Join(t.TempDir(), "work.stateport")
	stranger.stateport("start", "Run this")
	stranger.write("planted", "x")
	stranger.stateport("push", file)
	sealed, err := os.ReadFile(file)
	must(t, err)
	plain, err := age.Decrypt(bytes.NewReader(sealed), identityOf(stranger))
	must(t, err)
	text, err := gzip.NewReader(plain)
	must(t, err)
	var forged bytes.Buffer
	encrypted, err := age.Encrypt(&forged, identityOf(laptop).Recipient())
	must(t, err)
	compressed := gzip.NewWriter(encrypted)
	_, err = io.Copy(compressed, text)
	must(t, err)
	must(t, compressed.Close())
	must(t, encrypted.Close())
	must(t, os.WriteFile(file, forged.Bytes(), 0o600))
	laptop.refusesUntouched("not signed with your key", file)

	// The first format proves nothing, so it is refused once there is reason to doubt it.
	upgraded, old := firstFormat(t, "")
	published, _ := firstFormat(t, "# public key: "+identityOf(upgraded).Recipient().String())
	published.refusesUntouched("--unsigned", old)
	published.refusesUntouched("--unsigned")
	says(t, published.exits(0, "pull", "--unsigned"), "restored")
	must(t, os.Remove(file))
	published.stateport("push", file)
	upgraded.stateport("pull", file)
	says(t, upgraded.exits(1, "pull", old), "does not prove who wrote it")
	if !slices.Contains(upgraded.eventTexts(), "Cap retries at three") {
		t.Error("the signed push was not taken")
	}
}
