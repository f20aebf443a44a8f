package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const tenLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"

// undoable returns a conversation that has begun, in a project with a few committed files.
func undoable(t testing.TB) *chat {
	t.Helper()
	w := hookedWorkspace(t)
	for _, name := range []string{"a.go", "b.go", "pay/c.go"} {
		w.write(name, tenLines)
	}
	w.write(".gitignore", "*.log\n.env\n")
	w.commit("Add the code")
	c := w.chat("claude")
	c.start("startup")
	return c
}

// runs has the agent run a shell line.
func (c *chat) runs(line string) {
	c.t.Helper()
	c.shell(line, "", func() { c.sh(line) })
}

// changes has the agent replace a text in a file with its own tool.
func (c *chat) changes(name, from, to string) {
	c.t.Helper()
	input := object{"file_path": filepath.Join(c.cwd, name)}
	id := c.logCall("Edit", input)
	c.replace(name, from, to)
	c.hook("PostToolUse", object{"tool_name": "Edit", "tool_input": input, "tool_use_id": id})
	c.logResult(id, "edited")
}

func (w *workspace) replace(name, from, to string) {
	w.t.Helper()
	w.write(name, strings.Replace(w.read(name), from, to, 1))
}

// files is code without what git knows of it.
func (w *workspace) files() map[string]string {
	w.t.Helper()
	code := w.code()
	maps.DeleteFunc(code, func(name, _ string) bool { return name[0] == ' ' })
	return code
}

func (w *workspace) wantFiles(want map[string]string) {
	w.t.Helper()
	if diff := cmp.Diff(want, w.files()); diff != "" {
		w.t.Fatalf("the files differ (-want +got):\n%s", diff)
	}
}

// aMomentLater waits out the coarse clock that file systems stamp files with.
func aMomentLater() { time.Sleep(30 * time.Millisecond) }

func TestUndoStepsBackAndRedoForward(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.sh("echo mine >> b.go; echo draft > draft; chmod 600 draft")
	var stages []map[string]string
	for _, line := range []string{
		"echo more >> draft; chmod +x a.go; ln -s a.go link; printf 'x\\r\\n\\0' > 'odd name'",
		"rm -r pay; echo file > pay; git mv b.go moved.go; rm link; mkdir -p link/deep; echo x > link/deep/file",
	} {
		stages = append(stages, c.code())
		c.ask("Change things")
		c.runs(line)
		c.reply("Changed.")
		c.ask("What did you do?")
		c.reply("What you asked.")
	}
	last := c.code()
	says(t, c.stateport("undo", "--dry-run"), "--- a/moved.go\n+++ /dev/null\n", "+++ b/pay/c.go\n", "new file mode 120000")
	c.wantCode(last)
	for _, stage := range slices.Backward(stages) {
		says(t, c.exits(0, "undo"), `"Change things"`, "--redo", "!Left")
		c.wantCode(stage)
	}
	says(t, c.exits(1, "undo"), "nothing to undo")
	for _, stage := range []map[string]string{stages[1], last} {
		says(t, c.exits(0, "undo", "--redo"), "Redid")
		c.wantCode(stage)
	}
	says(t, c.exits(1, "undo", "--redo"), "nothing to redo")

	_, events := c.history()
	says(t, c.exits(0, "undo", events[1].ID), "and 3 later turns")
	c.wantCode(stages[0])
	says(t, c.exits(1, "undo", events[0].ID), "no part of an agent's turn")
}

func TestAnUndoIsRecordedAndTold(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.ask("Check the code")
	c.shell("go test ./...", "")
	c.reply("It passes.")
	c.ask("Now split the file")
	c.edit("split.go")
	c.reply("It is split in two.")
	says(t, c.stateport("capsule"), "STALE", "split in two")
	c.stateport("undo")
	says(t, c.stateport("capsule"), "FRESH", "ndone", "!split in two", "!edited split.go")
	says(t, c.ask("Try it another way"), "were undone: split.go", `"Now split the file"`)
	c.reply("I would rather not.")
	says(t, c.ask("Why?"), "!undone")
	c.reply("It is short.")

	c.stateport("end", "--next", "Go on")
	c.stateport("undo", "--redo")
	says(t, c.stateport("capsule"), "STALE", "!ndone")
	says(t, c.ask("It is back"), "are back: split.go")
}

func TestUndoSparesWhatOthersWrote(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	neighbour := c.chat("claude")
	neighbour.open("Write the docs")
	c.ask("Spell out the numbers")
	c.changes("a.go", "1\n", "one\n")
	c.changes("b.go", "1\n", "one\n")
	c.edit("new.go")
	c.edit("both.go")
	neighbour.edit("docs.md")
	neighbour.edit("both.go")
	c.runs("echo generated > generated")
	c.reply("Done.")
	c.replace("a.go", "9\n", "nine\n")
	c.replace("b.go", "one\n", "uno\n")
	c.write("new.go", "all mine now\n")
	want := c.files()
	delete(want, "generated")
	want["a.go"] = strings.Replace(want["a.go"], "one\n", "1\n", 1)
	says(t, c.exits(0, "undo"), "Left b.go as it is: it has been changed since", "Left new.go", "Left both.go as it is: another conversation", "!Left a.go")
	c.wantFiles(want)

	c.replace("a.go", "5\n", "five\n")
	said := c.exits(0, "undo", "--redo")
	_, saved, _ := strings.Cut(said, "The other version is in ")
	says(t, c.workspace.read(strings.TrimSuffix(saved, ".\n"))+c.workspace.read("a.go"), "one\n", "five\n")
}

func TestWhatAPersonTypesDuringATurnStays(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.ask("Spell out the first number")
	c.changes("a.go", "1\n", "one\n")
	c.write("notes", "typed meanwhile")
	c.reply("Done.")
	c.ask("What does it do?")
	c.write("b.go", "typed while it answered")
	c.reply("It counts.")
	says(t, c.exits(0, "undo"), "Spell out", "Left notes")
	says(t, c.workspace.read("a.go")+c.workspace.read("b.go")+c.workspace.read("notes"), tenLines+"typed while it answeredtyped meanwhile")
}

func TestWhatAPersonSavesBetweenCommandsStays(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.write(".env", "a secret")
	want := c.files()
	saves := func(name, from, to string) {
		aMomentLater()
		want[name] = strings.Replace(want[name], from, to, 1)
		c.replace(name, from, to)
		time.Sleep(60 * time.Millisecond)
	}
	c.ask("Spell out the first numbers")
	saves("b.go", "5\n", "five\n")
	c.changes("a.go", "1\n", "one\n")
	c.changes("b.go", "1\n", "one\n")
	c.runs("sh -c true")
	saves("pay/c.go", "9\n", "nine\n")
	c.shell("go test ./...", "", func() { c.write("golden", "the check's output") })
	c.runs("echo generated > generated; rm .env")
	saves("a.go", "9\n", "nine\n")
	c.reply("Done.")
	delete(want, ".env")
	says(t, c.exits(0, "undo"), "Left pay/c.go", "Left .env as it is: it was given to rm", "!Left a.go", "!Left b.go")
	c.wantFiles(want)

	c.ask("Try again")
	c.changes("a.go", "1\n", "one\n")
	c.replace("a.go", "one\n", "\tone\n") // as a formatter does
	aMomentLater()
	c.reply("Done.")
	c.ask("Test it")
	c.logCall("Bash", object{"command": "go test ./..."}) // and is killed
	aMomentLater()
	saves("b.go", "7\n", "seven\n")
	says(t, c.exits(0, "undo"), "Try again")
	c.wantFiles(want)
}

func TestUndoOfATurnThatWasKilled(t *testing.T) {
	t.Parallel()
	for name, afterwards := range map[string]func(*chat){
		"and nothing since":   func(*chat) {},
		"and another started": func(c *chat) { c.chat("claude").open("What happened?") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := undoable(t)
			want := c.files()
			c.ask("Split it")
			c.changes("a.go", "1\n", "one\n")
			id := c.logCall("Bash", object{"command": "./split"})
			c.sh("echo new > new.go; rm pay/c.go")
			c.logResult(id, "") // no hook is told
			aMomentLater()
			c.write("b.go", "typed afterwards")
			want["b.go"] = c.files()["b.go"]
			afterwards(c)
			for _, args := range []string{"undo", "undo --redo", "undo"} {
				c.stateport(strings.Fields(args)...)
			}
			c.wantFiles(want)
		})
	}
	t.Run("in a command", func(t *testing.T) {
		t.Parallel()
		c := undoable(t)
		want := c.files()
		c.ask("Split it")
		c.logCall("Bash", object{"command": "./split"})
		aMomentLater()
		c.sh("echo new > new.go; rm pay/c.go")
		c.stateport("undo")
		c.wantFiles(want)
	})
}

func TestAnAgentMayUndoAndGoOn(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	want := c.code()
	c.ask("Spell out the first number")
	c.changes("a.go", "1\n", "one\n")
	c.reply("Done.")
	c.ask("No, take that back and do the last")
	c.inShell().stateport("undo")
	c.changes("a.go", "10\n", "ten\n")
	c.reply("Done.")
	says(t, c.exits(0, "undo"), "take that back")
	c.wantCode(want)
	says(t, c.exits(1, "undo"), "nothing to undo")
}

func TestUndoNamesWhatItCannotTakeBack(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.write(".env", "a secret")
	c.write("large.bin", noise(1, 11<<20))
	c.ask("Tidy up")
	c.edit("debug.log")
	c.runs("echo '*.log' > .gitignore; echo x >> large.bin; echo x >> a.go; git commit -qm Tidy a.go")
	c.reply("Done.")
	head := c.git("rev-parse", "HEAD")
	says(t, c.exits(0, "undo"), "Restored: .gitignore, a.go", "Left debug.log as it is: git ignores", "Left .env", "Left large.bin as it is: it is too large", "The turn committed")
	says(t, c.git("rev-parse", "HEAD")+c.workspace.read(".env")+c.workspace.read("a.go"), head+"a secret"+tenLines, "!x")

	c.git("switch", "-qc", "side")
	c.ask("Go on")
	c.runs("echo y >> b.go; git commit -qam Side")
	c.reply("Done.")
	c.sh("git switch -q main; echo y >> b.go")
	says(t, c.exits(1, "undo"), "switch to side")
}

func TestWhatAPersonTypesWhileANewConversationOnlyTalksStays(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.ask("Add a file")
	c.edit("new.go")
	c.reply("Done.")
	other := c.chat("claude")
	other.start("startup")
	other.ask("What does b.go do?")
	c.sh("echo mine >> b.go")
	other.reply("It counts.")
	says(t, c.exits(0, "undo"), "Removed:  new.go", "!b.go")
}

func TestUndoRemovesNoFileThatIsOlderThanTheTurn(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.write("large.bin", noise(1, 11<<20))
	c.sh(`echo secret > .env; echo notes >> .git/info/exclude; echo mine > notes; echo logo > .git/logo
		git init -q lib; echo code > lib/lib.go; git -C lib add .; git -C lib -c user.name=A -c user.email=a@example.com commit -qm Begin
		touch -t 202001010000 .env notes large.bin .git/logo lib/lib.go a.go`)
	c.ask("Tidy up")
	c.runs("mv .env settings; mv large.bin data.bin; mv .git/logo logo; : > .git/info/exclude; rm -rf lib/.git; mv a.go z.go")
	c.reply("Done.")
	says(t, c.exits(0, "undo"), "Restored: a.go\n", "Removed:  z.go\n", "Left settings as it is: it is older than the turn", "Left data.bin", "Left logo", "Left notes", "Left lib/lib.go")

	c.sh("tar cf .git/notes.tar notes; rm notes")
	c.ask("Unpack the notes")
	c.runs("tar xf .git/notes.tar; cp -p settings copy")
	c.reply("Done.")
	says(t, c.exits(0, "undo"), "Removed:  copy, notes\n")
}

func TestUndoKeepsWhatTheBranchHadThatATurnSwitchedTo(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.sh("git switch -qc side; echo side > side.go; echo side >> a.go; git rm -q b.go; git add .; git commit -qm Side")
	want := c.files()
	c.git("switch", "-q", "main")
	c.ask("Mend the side branch")
	c.runs("git switch -q side; echo x >> a.go; git commit -qam Mend; echo x > new.go")
	c.reply("Done.")
	c.stateport("undo")
	c.wantFiles(want)
}

func TestUndoLeavesNoMergeWithoutItsChanges(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.sh("git switch -qc side; echo side > side.go; echo side >> a.go; git add .; git commit -qm Side; git switch -q main; echo main >> a.go; git commit -qam Main")
	c.ask("Merge the side branch")
	c.runs("git merge side || true")
	c.reply("There is a conflict.")
	want := c.files()
	says(t, c.exits(1, "undo"), "finish or abort")

	c.sh("touch -t 202001010000 .git/MERGE_HEAD")
	c.ask("Resolve it")
	c.runs("echo resolved > a.go")
	c.reply("Done.")
	c.stateport("undo")
	c.wantFiles(want)
}

func TestUndoKeepsLineEndsThatGitConverts(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.write(".gitattributes", "* text=auto\n*.bat eol=crlf\n")
	for _, name := range []string{"kept.txt", "merged.txt", "run.bat"} {
		c.write(name, strings.ReplaceAll(tenLines, "\n", "\r\n"))
	}
	want := c.files()
	c.ask("Tidy up")
	c.changes("kept.txt", "1\r", "one\r")
	c.changes("merged.txt", "1\r", "one\r")
	c.runs("rm run.bat")
	c.reply("Done.")
	c.replace("merged.txt", "9", "nine")
	want["merged.txt"] = strings.Replace(want["merged.txt"], "9", "nine", 1)
	c.stateport("undo")
	c.wantFiles(want)
}

func TestWhatUndoSavedOutlastsTheSnapshotsAndThenExpires(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.ask("Add a file")
	c.edit("new.go")
	c.reply("Done.")
	want := c.files()
	c.stateport("undo")
	c.sh("rm -r .stateport/objects/?? .git/stateport/objects; git clean -qfdx .stateport")
	inDays := func(days int) *workspace {
		return &workspace{t: t, dir: c.dir, env: append(slices.Clone(c.env), "STATEPORT_NOW="+time.Now().AddDate(0, 0, days).Format(time.RFC3339))}
	}
	inDays(29).stateport("undo", "--redo")
	c.wantFiles(want)

	later := inDays(60).chat("claude")
	later.open("Add another")
	later.edit("other.go")
	later.reply("Done.")
	later.stateport("undo")
	says(t, fmt.Sprint(filesBelow(t, filepath.Join(c.dir, ".git", "stateport-saved"))), "other.go", "!new.go")
}

// killedAtGit returns the workspace with a git that kills its caller once it has run for the nth time.
func (w *workspace) killedAtGit(n int) *workspace {
	w.t.Helper()
	git, err := exec.LookPath("git")
	must(w.t, err)
	dir := w.t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n%s \"$@\"; status=$?\necho >> %s/calls\n[ $(wc -l < %[2]s/calls) -lt %d ] || kill -9 $STATEPORT_PID\nexit $status\n", git, dir, n)
	must(w.t, os.WriteFile(filepath.Join(dir, "git"), []byte(script), 0o755))
	return &workspace{t: w.t, dir: w.dir, env: append(slices.Clone(w.env), "PATH="+dir+":"+filepath.Dir(program)+":"+os.Getenv("PATH"))}
}

// finishes reports whether a command got to its end before killedAtGit's kill.
func (w *workspace) finishes(args string) bool {
	return w.command("sh", "-c", "STATEPORT_PID=$$ exec stateport "+args).Run() == nil
}

func TestAKilledUndoIsCompletedByTheNext(t *testing.T) {
	t.Parallel()
	c := undoable(t)
	c.ask("Spell out the first number")
	c.changes("a.go", "1\n", "one\n")
	c.reply("Done.")
	before := c.code()
	c.ask("Split it")
	c.runs("echo new > new.go; git mv b.go moved.go; echo x >> a.go")
	c.reply("Done.")
	after := c.code()
	for n, finished := 1, false; !finished; n++ {
		finished = true
		for _, step := range []struct {
			args string
			want map[string]string
		}{{"undo", before}, {"undo --redo", after}} {
			if !c.killedAtGit(n).finishes(step.args) {
				finished = false
				c.stateport(strings.Fields(step.args)...)
			}
			c.wantCode(step.want)
		}
	}
	says(t, c.stateport("capsule")+c.output("ls", "-A"), "!ndone", "!staging")
}
