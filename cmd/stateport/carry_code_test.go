package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sh runs a shell line that must succeed.
func (w *workspace) sh(line string) {
	w.t.Helper()
	w.output("sh", "-ec", line)
}

// Each case is pushed, restored in a fresh clone, and then undone by a second push.
func TestEveryKindOfChangeTravels(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"a folder becomes a file":        "rm -r pay; echo file > pay",
		"a folder becomes a link":        "rm -r pay; mkdir elsewhere; echo x > elsewhere/retry.go; ln -s elsewhere pay",
		"a file becomes a folder":        "rm README.md; mkdir -p README.md/deep; echo x > README.md/deep/file",
		"the same, committed":            "rm -r pay README.md; echo file > pay; mkdir README.md; ln -s ../pay README.md/link; git add -A; git commit -qm Swap",
		"links out and to nothing":       "ln -s /no/such/file absolute; ln -s ../../outside relative",
		"modes":                          "chmod +x README.md; echo private > private; chmod 600 private; : > empty",
		"odd names":                      `echo a > "$(printf 'new\nline')"; echo b > "$(printf 'latin\351')"; echo c > ' -x *?%41"'; echo d > 日本語`,
		"a staged rename":                "git mv pay/old.go pay/new.go",
		"untracked but kept":             "git rm -q --cached README.md",
		"intent to add":                  "echo x > later; git add -N later",
		"added in spite of .gitignore":   "echo x > kept.log; git add -f kept.log",
		"line ends that git would alter": `echo '* text=auto eol=lf' > .gitattributes; printf 'a\r\nb\n' > mixed.txt`,
		"a detached HEAD":                "git switch -q --detach; echo x > file; git add file; git commit -qm Detached; echo y > file",
		"the store's settings":           "echo 'budget = 900' > .stateport/config.toml",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			laptop, _ := newLaptop(t)
			laptop.stateport("start", name)
			laptop.sh(change)
			laptop.stateport("push")
			desktop := laptop.otherMachine()
			desktop.stateport("pull")
			desktop.wantCode(laptop.code())
			laptop.sh("git reset -q --hard origin/main; git clean -qfd -e /.stateport/; rm -f .stateport/config.toml")
			laptop.stateport("push")
			desktop.stateport("pull")
			desktop.wantCode(laptop.code())
		})
	}
}

func TestPullOverwritesNothing(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.sh("git switch -qc fix; echo x > pay/retry.go; git commit -qam Fix; echo y > README.md; echo z > notes; mkdir out; echo z > out/file")
	laptop.stateport("push")
	for name, c := range map[string]struct{ work, said string }{
		"an edit":                   {"echo mine > README.md", "README.md"},
		"an edit elsewhere":         {"echo mine > pay/old.go", "pay/old.go"},
		"an untracked file":         {"echo mine > notes", "notes"},
		"a deletion":                {"rm pay/old.go", "pay/old.go"},
		"only in the index":         {"cp pay/old.go ../kept; echo mine > pay/old.go; git add pay; cp ../kept pay/old.go", "pay/old.go"},
		"an ignored file":           {"echo notes >> .git/info/exclude; echo mine > notes", "notes would be overwritten"},
		"an ignored folder":         {"echo notes >> .git/info/exclude; mkdir notes; echo mine > notes/a", "notes/a would be overwritten"},
		"an ignored link":           {"echo out >> .git/info/exclude; mkdir ../outside; ln -s ../outside out", "out would be overwritten"},
		"a hidden edit":             {"git update-index --assume-unchanged pay/retry.go; echo mine > pay/retry.go", "pay/retry.go would be overwritten"},
		"a commit on the branch":    {"git switch -qc fix; git commit -qm Mine --allow-empty; git switch -q main", "has commits here"},
		"a commit on no branch":     {"git switch -q --detach; git commit -qm Mine --allow-empty", "on no branch"},
		"the branch is used nearby": {"git worktree add -qb fix ../nearby", "is checked out in"},
		"a merge":                   {"git switch -qc side; git commit -qm Side --allow-empty; git switch -q main; git merge -q --no-ff --no-commit side", "a merge is under way"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			desktop := (&workspace{t: t, dir: laptop.dir, env: laptop.env}).otherMachine()
			desktop.sh(c.work)
			code, refs := desktop.code(), desktop.git("for-each-ref")
			says(t, desktop.exits(0, "pull"), "1 new event", c.said, "--worktree")
			desktop.wantCode(code)
			if desktop.git("for-each-ref") != refs {
				t.Error("a ref moved")
			}
			beside := &workspace{t: t, dir: filepath.Join(t.TempDir(), "beside"), env: desktop.env}
			desktop.stateport("pull", "--worktree", beside.dir)
			says(t, beside.read("pay/retry.go")+beside.read("README.md")+beside.read("out/file"), "x\ny\nz\n")
		})
	}
}

func TestCodeThatWasPushedButNeverPulledIsNotOverwritten(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	desktop := laptop.otherMachine()
	for name, w := range map[string]*workspace{"laptop": laptop, "desktop": desktop} {
		w.stateport("start", name)
		w.write("README.md", name)
		w.stateport("push")
	}
	says(t, laptop.exits(0, "pull")+laptop.read("README.md"), "--worktree DIR.\nlaptop")
}

func TestPullBringsBackWhatWasDiscarded(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.sh("echo edit > README.md; echo new > new")
	code := laptop.code()
	laptop.stateport("push")
	says(t, laptop.exits(0, "pull"), "Nothing new")
	laptop.sh("git reset -q --hard; git clean -qf")
	laptop.stateport("pull")
	laptop.wantCode(code)
}

func TestAFileThatTheOtherMachineNowIgnoresIsKept(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.write(".env", "settings")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	desktop.write(".gitignore", ".env\n")
	desktop.stateport("push")
	says(t, laptop.exits(0, "pull"), "restored")
	laptop.wantCode(desktop.code())
}

func TestSetupInTheFreshCloneIsNoObstacle(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.write(".gemini/settings.json", "{\"theme\": \"dark\"}\n")
	laptop.commit("Add settings")
	laptop.git("push", "-q")
	laptop.stateport("start", "Mend it")
	laptop.write("README.md", "begun")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("setup", "claude", "gemini")
	says(t, desktop.exits(0, "pull")+desktop.read("README.md")+desktop.read(".gemini/settings.json"), "restored", "begun", "hook gemini")
}

func TestClonesAtOtherPointsOfTheHistory(t *testing.T) {
	t.Parallel()
	laptop, origin := newLaptop(t)
	laptop.git("remote", "set-url", "origin", "file://"+origin)
	laptop.git("-C", origin, "config", "uploadpack.allowFilter", "true")
	behind, offline := laptop.otherMachine(), laptop.otherMachine()
	laptop.sh("echo pushed > pay/retry.go; git commit -qam Pushed; git push -q; echo unpushed > pay/old.go; git commit -qam Unpushed; echo edit > README.md")
	laptop.stateport("start", "Mend it")
	laptop.stateport("push")
	file := filepath.Join(t.TempDir(), "work.stateport")
	laptop.stateport("push", file)
	laptop.clone().sh("echo later > other; git add other; git commit -qm Later; git push -q")

	offline.git("remote", "remove", "origin")
	says(t, offline.exits(0, "pull", file), "1 new event", "git fetch")
	for _, w := range []*workspace{behind, laptop.otherMachine(), laptop.otherMachine("--depth=1"), laptop.otherMachine("--filter=blob:none")} {
		says(t, w.exits(0, "pull"), "restored")
		w.wantCode(laptop.code())
		w.git("fsck", "--no-dangling")
	}
}

func TestAFileAloneRebuildsAProjectThatHasNoRemote(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		laptop := &workspace{t: t, dir: t.TempDir(), env: environment(t.TempDir())}
		laptop.sh("git init -q --object-format=" + format + "; echo a > a; git add a; git commit -qm Begin; echo b > a")
		laptop.stateport("start", "Mend it")
		laptop.stateport("push", "work.stateport") // inside the project, and so never part of the code
		laptop.stateport("push", "work.stateport")
		fresh := &workspace{t: t, dir: t.TempDir(), env: laptop.env}
		fresh.git("init", "-q", "--object-format="+format)
		must(t, os.Link(filepath.Join(laptop.dir, "work.stateport"), filepath.Join(fresh.dir, "work.stateport")))
		says(t, fresh.exits(0, "pull", "work.stateport"), "1 unpushed commit and 1 uncommitted file")
		fresh.wantCode(laptop.code())
		fresh.git("init", "-q", "--bare", "--object-format="+format, "../"+format+".git")
		fresh.stateport("push", "../"+format+".git")
	}
}

func TestAHomeFolderIsNotSent(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.env = environment(w.dir)
	w.stateport("start", "Tidy the dot files")
	says(t, w.exits(0, "push", filepath.Join(t.TempDir(), "work.stateport")), "only the record is sent", "!Code:")
}

func TestWhatCannotTravelIsNamed(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.sh("echo small > small; : > huge.bin; git init -q vendored; git -C vendored commit -qm Begin --allow-empty")
	must(t, os.Truncate(filepath.Join(laptop.dir, "huge.bin"), 100<<20+1))
	desktop := laptop.otherMachine()
	for _, said := range []string{laptop.exits(0, "push"), desktop.exits(0, "pull")} {
		says(t, said, "1 uncommitted file", "to travel: huge.bin", "do not travel: vendored")
	}
	desktop.write("small", "changed")
	desktop.stateport("push")
	laptop.stateport("pull")
	says(t, laptop.read("small")+strings.Join(strings.Fields(laptop.git("status", "--short")), " "), "changed?? huge.bin ?? small ?? vendored/")
}
