package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// refusesUntouched checks that a pull fails in those words, and leaves a fresh clone as it was.
func (w *workspace) refusesUntouched(words string, args ...string) {
	w.t.Helper()
	says(w.t, w.exits(1, append([]string{"pull"}, args...)...), words, "!AGE-SECRET-KEY-1Q", "!panic")
	silent(w.t, w.git("status", "--porcelain", "--ignored"))
}

func TestPullNeedsTheRightKey(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	desktop, file := laptop.clone(), filepath.Join(t.TempDir(), "work.stateport")
	laptop.otherMachine().refusesUntouched("nothing has been pushed there; run `stateport push`")
	laptop.stateport("start", "Mend it")
	laptop.stateport("push")
	laptop.stateport("push", file)
	desktop.refusesUntouched("there is no key on this machine; run `stateport key`")
	own := desktop.stateport("key")
	desktop.refusesUntouched("another key")
	desktop.refusesUntouched("another key", file)

	key, plain := laptop.stateport("key"), desktop.env
	desktop.env = append(slices.Clone(plain), "STATEPORT_KEY="+key[:40])
	desktop.refusesUntouched("cannot use STATEPORT_KEY: the key is cut short")
	desktop.env = append(slices.Clone(plain), "STATEPORT_KEY="+key)
	desktop.stateport("pull")

	desktop.env = plain
	set := desktop.command(program, "key", "--set")
	set.Stdin = strings.NewReader(key)
	must(t, set.Run())
	var stored struct{ Path string }
	set = desktop.command(program, "key", "--set", "--json")
	set.Stdin = strings.NewReader(key)
	out, err := set.Output()
	must(t, err)
	must(t, json.Unmarshal(out, &stored))
	kept := filesBelow(t, filepath.Dir(stored.Path))
	says(t, fmt.Sprint(kept), own, key)
	for path := range kept {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v", path, info.Mode())
		}
	}
}

func TestARemoteThatFailsNamesTheFile(t *testing.T) {
	t.Parallel()
	laptop, origin := newLaptop(t)
	says(t, laptop.clone().exits(1, "push"), "nothing has been recorded", "!Made a key")
	laptop.stateport("start", "Mend it")
	says(t, laptop.exits(1, "push", "missing/work.stateport"), "there is no folder")
	says(t, laptop.exits(1, "push", "orign"), `no remote named "orign"`, "origin", "./orign")
	says(t, laptop.exits(1, "push", "pay"), "is a folder")
	says(t, laptop.exits(1, "push", strings.Replace(serveHTTP(laptop, origin), "://", "://dev:hunter@", 1)), "403", "A file serves", "!hunter")
	for _, hook := range []string{filepath.Join(origin, "hooks", "pre-receive"), filepath.Join(laptop.dir, ".git", "hooks", "pre-push")} {
		must(t, os.MkdirAll(filepath.Dir(hook), 0o755))
		must(t, os.WriteFile(hook, []byte("#!/bin/sh\necho only branches are allowed; exit 1\n"), 0o755))
	}
	says(t, laptop.exits(1, "push"), "only branches are allowed", "A file serves")
	must(t, os.RemoveAll(filepath.Join(origin, "hooks")))
	says(t, laptop.exits(0, "push"), "stateport key")

	laptop.stateport("mark", "while the remote is away")
	desktop := laptop.otherMachine()
	must(t, os.Rename(origin, origin+".away"))
	says(t, laptop.exits(1, "push"), "cannot push to origin", "A file serves")
	desktop.refusesUntouched("A file serves")
	must(t, os.Rename(origin+".away", origin))
	laptop.stateport("push")
	// The ref is removed as the docs say, and the next push brings all of it back.
	laptop.git("push", "-q", "--no-verify", "origin", "--delete", strings.Fields(laptop.git("ls-remote", "origin", "refs/stateport/*"))[1])
	desktop.refusesUntouched("nothing has been pushed")
	laptop.stateport("push")
	desktop.stateport("pull")
	desktop.port("latest").mustHoldOnce(t, []string{"Mend it", "while the remote is away"})
}

func TestADamagedFileIsRefused(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.write("large.bin", noise(3, 200<<10))
	file := filepath.Join(t.TempDir(), "work.stateport")
	laptop.stateport("push", file)
	whole, err := os.ReadFile(file)
	must(t, err)
	desktop := laptop.otherMachine()
	try := func(content []byte) {
		t.Helper()
		must(t, os.WriteFile(file, content, 0o600))
		desktop.refusesUntouched("altered", file)
	}
	for _, at := range []int{0, 30, 100, 170, 200, 64<<10 + 200, len(whole) / 2, len(whole) - 1} {
		try(whole[:at])
		if altered := slices.Clone(whole); at > 0 {
			altered[at] ^= 1
			try(altered)
		}
	}
	try(append(whole, 0))
	desktop.refusesUntouched("not a file that Stateport pushed", "README.md")
	desktop.refusesUntouched("no such file", "missing.stateport")
}

func TestADamagedRefIsRefused(t *testing.T) {
	t.Parallel()
	laptop, origin := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.sh("echo a > a; git add a; git commit -qm Unpushed; echo b > b")
	laptop.stateport("push")
	remote := &workspace{t: t, dir: origin, env: append(slices.Clone(laptop.env), "GIT_INDEX_FILE="+filepath.Join(t.TempDir(), "index"))}
	commit, ref, _ := strings.Cut(strings.TrimSpace(remote.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/stateport")), " ")
	names := strings.Fields(remote.git("ls-tree", "--name-only", commit))
	for i, name := range names {
		for _, content := range []string{"git show $C:$N | head -c 220", "git show $C:" + names[(i+1)%len(names)]} {
			remote.sh(fmt.Sprintf(`C=%s N=%s; git read-tree $C; git update-index --cacheinfo 100644,$(%s | git hash-object -w --stdin),$N
				git update-ref %s $(git commit-tree -m altered $(git write-tree))`, commit, name, content, ref))
			desktop := laptop.otherMachine()
			code := desktop.code()
			says(t, desktop.exits(1, "pull"), "cut short or was altered")
			desktop.wantCode(code)
			silent(t, desktop.portFiles()...)
		}
	}
	// The laptop does not overwrite what it did not write, and the good ref still serves.
	laptop.stateport("mark", "later")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	_ = desktop.command(program, "pull").Run() // it fails only if the damaged part is one that it needs
	desktop.wantCode(laptop.code())
	desktop.port("latest").mustHoldOnce(t, []string{"Mend it", "later"})
}

func TestAnotherProjectsPayloadIsRefused(t *testing.T) {
	t.Parallel()
	laptop, origin := newLaptop(t)
	laptop.stateport("start", "Mend it")
	file := filepath.Join(t.TempDir(), "work.stateport")
	laptop.stateport("push", file)
	laptop.stateport("push")
	other := &workspace{t: t, dir: t.TempDir(), env: laptop.env}
	other.sh("git init -q; git commit -qm Other --allow-empty")
	other.git("remote", "add", "origin", origin)
	other.refusesUntouched("another project", file)
	other.refusesUntouched("another project")
}

func TestPushOverwritesOnlyAFileThatItKnows(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	desktop, file := laptop.otherMachine(), filepath.Join(t.TempDir(), "stick.stateport")
	laptop.stateport("start", "Mend it")
	says(t, laptop.exits(1, "push", "README.md")+laptop.read("README.md"), "not overwritten", "A project.")
	laptop.stateport("push", file)
	desktop.stateport("start", "Something else")
	says(t, desktop.exits(1, "push", file), "pull it first")
	desktop.stateport("pull", file)
	desktop.stateport("push", file)
	laptop.stateport("pull", file)
	says(t, laptop.stateport("list", "ports"), "Mend it", "Something else")
}

func TestACopiedFolderBecomesAMachineOfItsOwn(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.stateport("push")
	copied := &workspace{t: t, dir: t.TempDir(), env: laptop.env}
	copied.output("cp", "-a", laptop.dir+"/.", ".")
	_ = copied.command(program, "doctor", "--trust").Run() // its status is about hooks too
	for _, round := range []string{"first", "second"} {
		for name, w := range map[string]*workspace{" from the copy": copied, " from the original": laptop} {
			w.stateport("mark", round+name)
			w.stateport("push")
		}
	}
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	desktop.port("latest").mustHoldOnce(t, []string{"first from the copy", "first from the original", "second from the copy", "second from the original"})
}

func TestALostPortOrCacheIsMadeGood(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	for i, loss := range []string{"ports/*.json", "cache", "carry"} {
		desktop.stateport("pull")
		desktop.sh("rm -r .stateport/" + loss)
		laptop.stateport("mark", fmt.Sprint("mark ", i))
		laptop.stateport("push")
		desktop.stateport("pull")
		if diff := cmp.Diff(laptop.eventTexts(), desktop.eventTexts()); diff != "" {
			t.Fatalf("without %s:\n%s", loss, diff)
		}
	}
}

// The git of a push that was killed may still move the ref while the next push is under way.
func TestAPushStartsAgainIfItsRefMoves(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.stateport("push")
	laptop.stateport("mark", "The second push")
	laptop.sh("rm -r .stateport/cache") // so that it replaces the ref's history
	git, err := exec.LookPath("git")
	must(t, err)
	bin, remote := t.TempDir(), strings.TrimSpace(laptop.git("remote", "get-url", "origin"))
	script := fmt.Sprintf(`#!/bin/sh
case "$*" in *--force-with-lease*)
	(unset GIT_DIR; cd %[2]q && %[1]q for-each-ref --format='delete %%(refname)' refs/stateport | %[1]q update-ref --stdin) && touch "$0.moved"
esac
exec %[1]q "$@"
`, git, remote)
	must(t, os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o755))
	racing := &workspace{t: t, dir: laptop.dir, env: append(slices.Clone(laptop.env), "PATH="+bin+":"+os.Getenv("PATH"))}
	racing.stateport("push")
	_, err = os.Stat(filepath.Join(bin, "git.moved"))
	must(t, err)
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	says(t, desktop.stateport("timeline"), "The second push")
}

func TestKilledPushesAndPullsLoseNothing(t *testing.T) {
	t.Parallel()
	laptop, origin := newLaptop(t)
	laptop.stateport("start", "Crashes")
	from, to, random := laptop, laptop.otherMachine(), rand.New(rand.NewPCG(3, 3))
	pushing, pulling := from.timed("push"), to.timed("pull")
	var marks []string
	for round := range 16 {
		for n := range 30 {
			from.write(fmt.Sprintf("many/%d/file", (n+round*7)%60), fmt.Sprintln(round))
		}
		must(t, os.RemoveAll(filepath.Join(from.dir, "many", fmt.Sprint(round))))
		if round%3 == 0 {
			from.commit(fmt.Sprint("Round ", round))
		}
		from.write("README.md", fmt.Sprintln(round))
		marks = append(marks, fmt.Sprint("here ", round), fmt.Sprint("there ", round))
		from.stateport("mark", marks[len(marks)-2])
		to.stateport("mark", marks[len(marks)-1])
		code := from.code()
		from.killed(random, pushing, "push")
		from.wantCode(code)
		pushing = from.timed("push")
		for range 2 {
			to.killed(random, pulling, "pull")
		}
		pulling = max(pulling/2, to.timed("pull"))
		to.wantCode(code)
		to.port("latest").mustHoldOnce(t, marks)
		from, to = to, from
	}
	if refs := strings.Count(laptop.git("-C", origin, "for-each-ref", "refs/stateport"), "\n"); refs != 2 {
		t.Errorf("two machines left %d refs", refs)
	}
}
