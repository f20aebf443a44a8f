//go:build unix

package main

import (
	"path/filepath"
	"testing"
	"time"
)

// run has the agent really run a line, which must succeed.
func (c *chat) run(line string) { c.shell(line, "", func() { c.output("sh", "-c", line) }) }

func TestAPassIsNotFreshAfterAChangeThatNoTreeShows(t *testing.T) {
	t.Parallel()
	const ignore = `printf '.env\nlocal/\ndist/\n*.log\n__pycache__/\n' > .gitignore; echo A=1 > .env; mkdir -p local/db dist __pycache__; echo 1 > local/db/rows; `
	const script = "echo true > ci.sh; chmod +x ci.sh; git add .; git commit -qm ci; "
	const submodule = `git init -q lib; cd lib; echo 1 > a; git add a; git commit -qm a; cd ..; git submodule -q add ./lib lib; git commit -qm lib; git submodule -q absorbgitdirs; `
	for name, tt := range map[string]struct{ before, line, want string }{
		"an ignored file is removed":         {ignore, "find . -name .env -delete", "stale .env"},
		"an ignored file is rewritten":       {ignore, `awk 'BEGIN { print "A=2" > ".env" }'`, "stale .env"},
		"an ignored folder is removed":       {ignore, "git clean -Xdfq local", "stale local"},
		"a file in an ignored folder":        {ignore, "find local -type f | xargs rm", "stale local"},
		"deep in a large ignored folder":     {ignore + "(cd local; mkdir $(seq 300))", "unlink local/db/rows", "stale local/db/rows"},
		"deep down, by a wildcard":           {ignore + "(cd local; mkdir $(seq 300))", "sed -i.bak s/1/22/ local/db/r*", "stale local/db"},
		"deep down, by find":                 {ignore + "(cd local; mkdir $(seq 300))", "find local -name rows -delete", "stale local"},
		"deep down, in escaped quotes":       {ignore + "(cd local; mkdir $(seq 300))", `awk "BEGIN { print 22 > \"local/db/rows\" }"`, "stale local/db/rows"},
		"an ignored folder is only read":     {ignore, "find local -name rows -exec cat {} +; awk 1 local/db/*", "fresh"},
		"a setting among many ignored files": {ignore + "echo '*.gen' >> .gitignore; touch $(seq -f %g.gen 80); mkdir app; touch app/a; mv .env app", "find . -name .env -delete", "stale app/.env"},
		"logs and caches":                    {ignore + "date > a.log", "date >> a.log; rm -r __pycache__", "fresh"},
		"a later check's output":             {ignore + `echo 'date > dist/app' > build.sh`, "stateport run -- sh build.sh", "fresh, fresh"},
		"a new local setting":                {ignore + "rm .env", `awk 'BEGIN { print "A=2" > ".env" }'`, "stale .env"},
		"editors' files":                     {ignore + `printf '.*.sw?\n*.iml\ntmp/\n' >> .gitignore; mkdir tmp; date | tee .a.swn a.iml`, "rm .a.swn a.iml; mkdir tmp/x", "fresh"},
		"a tagged cache":                     {ignore + "touch dist/CACHEDIR.TAG", "mkdir dist/flycheck0", "fresh"},
		"a tagged cache is removed":          {ignore + "touch dist/CACHEDIR.TAG", "rm -r dist", "stale dist"},
		"a Python environment":               {ignore + "touch local/CACHEDIR.TAG local/pyvenv.cfg", "rm -r local/db", "stale local"},
		"line ends":                          {"echo '* text=auto' > .gitattributes; " + script, `printf 'true\r\n' | tee ci.sh; git add ci.sh`, "unknown"},
		"line ends that stay":                {`git config core.autocrlf true; printf 'one\r\n' > notes.txt`, "git add . && git commit -qm notes", "fresh"},
		"a mode":                             {"git config core.fileMode false; " + script, "env chmod -x ci.sh", "unknown"},
		"a skip-worktree file":               {script + "git update-index --skip-worktree ci.sh", "rm ci.sh", "stale ci.sh"},
		"a submodule is emptied":             {submodule, "git submodule -q deinit -f lib", "unknown"},
		"a submodule hides a new file":       {submodule + "git -C lib config status.showUntrackedFiles no", "date > lib/new", "stale lib"},
		"a submodule hides an edit":          {submodule + "git -C lib update-index --assume-unchanged a", `awk 'BEGIN { print 2 > "lib/a" }'`, "unknown"},
		"a submodule that is not looked":     {submodule + "git update-index --assume-unchanged lib", "date > lib/a", "stale lib"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			w.output("sh", "-ec", tt.before)
			c := w.chat("claude")
			c.open("Tidy up")
			c.shell("go test ./...", "")
			c.run(tt.line)
			c.reply("Done.")
			if got := w.states(); got != tt.want {
				t.Errorf("the check is %q, and not %q", got, tt.want)
			}
			if tt.want[:len("fresh")] != "fresh" {
				w.wantNoFreshInRoom()
			}
		})
	}
}

func TestALaterCheckAccountsOnlyForWhatItWrote(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct{ earlier, line, effect, want string }{
		"a file that its line rewrote":  {"ls", "./configure && make test", "echo A=22 > .env", "stale"},
		"a folder that lost a file":     {"find local -name rows -delete", "make test", "date > local/new", "stale"},
		"a folder that only it changed": {"ls", "make test", "date > local/new", "fresh"},
		"a build after a clean":         {"ls", "./clean && make build", "date > dist/app", "fresh"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			w.output("sh", "-ec", `printf '.env\nlocal/\ndist/\n' > .gitignore; mkdir local dist; touch .env local/rows dist/app`)
			c := w.chat("claude")
			c.open("Tidy up")
			c.shell("go test ./...", "")
			c.run(tt.earlier)
			c.shell(tt.line, "", func() { w.output("sh", "-c", tt.effect) })
			says(t, w.stateport("list", "checks"), tt.want+"  go test ./...")
		})
	}
}

func TestAFailureOnAnotherBranchStaysThoughItsFileIsNotHere(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.git("checkout", "-qb", "feature")
	w.stateport("start", "Try it out")
	w.write("try.sh", "false")
	w.exits(1, "run", "--", "sh", "try.sh")
	w.git("add", "try.sh")
	w.git("commit", "-qm", "try")
	w.stateport("end", "--next", "Go on")
	id := w.port("latest").ID
	w.git("checkout", "-q", "-")
	says(t, w.stateport("capsule", id), "FAILING `sh try.sh`")
}

func (w *workspace) wantNoFreshInRoom() {
	w.t.Helper()
	id := w.port("latest").ID
	w.stateport("room", id)
	says(w.t, w.read(filepath.Join(".stateport", "rooms", id, "capsule.generic.md")), "go test ./...", "!FRESH")
}

func TestARoomDoubtsAPassAfterACommandThatNoSnapshotFollowed(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Tidy up")
	c.shell("go test ./...", "")
	c.logResult(c.logCall("Bash", object{"command": "python3 rewrite.py"}), "") // which no hook was told of
	w.stateport("import")
	w.wantNoFreshInRoom()
}

func TestAnEditAfterTheClockStepsBackCountsAgainstAPass(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.write(".gitignore", "*.local\n")
	w.withClock(10*time.Minute).stateport("start", "Tidy up")
	w.withClock(10*time.Minute).stateport("run", "--", "true")
	c := w.chat("claude")
	c.open("Add a setting")
	c.edit("new.local")
	says(t, w.states(), "stale new.local")
}

func TestACheckOfAFileThatWasRemovedIsNoLongerListed(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	c := w.chat("claude")
	c.open("Try it out")
	w.write("tests/test_try.py", "x")
	w.write("try.sh", "true")
	c.shell("pytest tests/test_try.py::test_one", "1 failed in 0.1s")
	c.shell("pytest tests/test_to_come.py", "1 error in 0.1s")
	w.stateport("run", "--", "sh", "try.sh")
	w.remove("tests", "try.sh")
	says(t, w.stateport("status"), "!test_try.py::", "test_to_come.py", "sh try.sh")
	says(t, w.stateport("list", "checks"), "!test_try.py::", "test_to_come.py", "sh try.sh")
	says(t, w.withClock(25*time.Hour).stateport("status"), "test_to_come.py", "!sh try.sh")
}

func TestARunWithTheChangesStashedClearsNoFailure(t *testing.T) {
	t.Parallel()
	const test = "go test ./..."
	apart := func(c *chat, output string) {
		c.run("git stash -q")
		c.shell(test, output)
		c.run("git stash pop -q")
	}
	for name, tt := range map[string]struct {
		then func(c *chat)
		want string
	}{
		"it passes":        {func(c *chat) { apart(c, "") }, "exited 1. It passed with the changes stashed."},
		"it fails":         {func(c *chat) { apart(c, goFailed) }, "exited 1. It also failed with the changes stashed."},
		"in one line":      {func(c *chat) { c.shell("git stash && "+test+" && git stash pop", "") }, "exited 1. It passed with the changes stashed."},
		"and is run again": {func(c *chat) { apart(c, ""); c.shell(test, goFailed) }, "exited 1. It passed with the changes stashed."},
		"a stash around a pull": {func(c *chat) {
			c.edit("README.md")
			c.shell(test, "")
			c.shell("git stash && git pull && git stash pop", "", func() { c.write("new.go", "x") })
		}, "!FAILING"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := hookedWorkspace(t)
			c := w.chat("claude")
			c.open("Fix the total")
			c.edit("README.md")
			c.shell(test, goFailed)
			tt.then(c)
			c.reply("Done.")
			says(t, w.stateport("capsule"), tt.want)
		})
	}
}
