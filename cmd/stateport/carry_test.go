package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheOtherMachineGoesOnFromTheSameCodeAndCapsule(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"path", "daemon", "http", "file"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			laptop, origin := newLaptop(t)
			var args []string
			switch way {
			case "daemon":
				laptop.git("remote", "set-url", "origin", serveDaemon(laptop, origin))
			case "http":
				laptop.git("remote", "set-url", "origin", serveHTTP(laptop, origin))
				laptop.git("config", "http.extraHeader", "Pass: yes")
			case "file":
				args = []string{filepath.Join(t.TempDir(), "work.stateport")}
			}
			stopInMidTask(laptop)
			code, refs, index := laptop.code(), laptop.git("for-each-ref"), laptop.read(".git/index")
			says(t, laptop.exits(0, append([]string{"push"}, args...)...), "secret-branch, with 1 unpushed commit and 6 uncommitted files", "stateport key --set", "!AGE-SECRET")
			laptop.wantCode(code)
			if laptop.git("for-each-ref") != refs || laptop.read(".git/index") != index || laptop.port("latest").Status != "active" {
				t.Error("push changed a ref, the index or the port's status")
			}

			desktop := laptop.otherMachine()
			pull := append([]string{"pull"}, args...)
			says(t, desktop.exits(0, pull...), "restored")
			desktop.wantCode(code)
			if _, err := os.Stat(filepath.Join(desktop.dir, "debug.log")); err == nil {
				t.Error("an ignored file travelled")
			}
			host, _ := os.Hostname()
			host, _, _ = strings.Cut(host, ".")
			there := desktop.stateport("capsule", "--budget", "4000")
			says(t, there, "Now add jitter", "FAILING `go test ./pay`", "STALE `go vet ./...`", "FRESH `git --version`", "seen on "+host, "!shared")
			// Only the laptop has the transcript, and can see whether its client still runs.
			local := regexp.MustCompile(` \(seen on [^)]*\)|; seen on [^)]*|(?m)^.*(transcript|Port 20).*\n`)
			if diff := cmp.Diff(local.ReplaceAllString(laptop.stateport("capsule", "--budget", "4000"), ""), local.ReplaceAllString(there, "")); diff != "" {
				t.Errorf("the capsules differ (-laptop +desktop):\n%s", diff)
			}

			ports := filesBelow(t, filepath.Join(desktop.dir, ".stateport", "ports"))
			says(t, desktop.exits(0, pull...), "Nothing new")
			desktop.wantCode(code)
			if !cmp.Equal(ports, filesBelow(t, filepath.Join(desktop.dir, ".stateport", "ports"))) {
				t.Error("the second pull changed a port")
			}

			stored := laptop.git("-C", origin, "cat-file", "--batch-all-objects", "--batch") + laptop.git("-C", origin, "for-each-ref")
			if way == "file" {
				content, err := os.ReadFile(args[0])
				must(t, err)
				stored = string(content)
			}
			if found := regexp.MustCompile(`(?i)secret|jitter|ledger|staged`).FindString(stored); found != "" {
				t.Errorf("%q can be read without the key", found)
			}
			for _, w := range []*workspace{laptop, desktop} {
				for path, content := range filesBelow(t, filepath.Join(w.dir, ".stateport")) {
					if strings.Contains(content, "AGE-SECRET-KEY") {
						t.Errorf("the key is in %s", path)
					}
				}
			}
		})
	}
}

func TestVerifyRunsAgainWhatPassedOnTheOtherMachine(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.stateport("run", "--", "git", "version")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	says(t, desktop.exits(0, "verify", "--yes"), "seen on", "$ git version")
	says(t, desktop.stateport("capsule"), "FRESH `git version`", "!seen on")
	says(t, desktop.exits(0, "verify", "--yes"), "nothing to run again")
}

func TestAConversationsPortFollowsItsCodeIntoANewWorktree(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	first := stopInMidTask(laptop)
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	second := desktop.chat("claude")
	second.open("continue")
	second.edit("pay/old.go")
	second.reply("Done on the desktop.")
	desktop.stateport("push")
	first.edit("pay/committed.go")
	first.reply("Done on the laptop.")
	laptop.stateport("push")
	says(t, laptop.otherMachine().exits(0, "pull"), "in 3 ports") // the rule's, and one for each conversation

	says(t, laptop.exits(0, "pull"), "--worktree")
	beside := &workspace{t: t, dir: filepath.Join(t.TempDir(), "beside"), env: laptop.env}
	laptop.stateport("pull", "--worktree", beside.dir)
	says(t, beside.chat("claude").open("continue"), "Done on the desktop.", "!Done on the laptop.")
	says(t, laptop.stateport("capsule"), "Done on the laptop.", "in another worktree", "!Done on the desktop.")
}

func TestAnAgentThatPullsIsShownTheWork(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	stopInMidTask(laptop)
	laptop.stateport("add", "rule", "The notes are newer than the work")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("setup", "claude")
	c := desktop.chat("claude")
	c.open("Fetch my work from the laptop")
	_, command, _ := strings.Cut(c.inShell().stateport("pull"), "Where the work stood: stateport ")
	says(t, c.inShell().stateport(strings.Fields(command)...), "# Continue: Mend the secret double charge", "Now add jitter")
	says(t, c.edit("pay/retry.go"), "!running here")
}

func TestBackAndForth(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	first := stopInMidTask(laptop)
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	second := desktop.chat("claude")
	says(t, second.open("continue"), "Now add jitter")
	second.edit("pay/retry.go")
	second.reply("Jitter is in.")
	desktop.git("rm", "-qf", "staged.txt")
	desktop.git("commit", "-q", "--amend", "-am", "Reworded and rewritten")
	must(t, os.Remove(filepath.Join(desktop.dir, "secret-name.bin")))
	desktop.write("new.txt", "from the desktop\n")
	desktop.stateport("push")

	says(t, laptop.exits(0, "pull")+laptop.git("show", ":staged.txt"), "what is staged for staged.txt is in no file or commit", "as staged")
	laptop.git("reset", "-q", "staged.txt")
	says(t, laptop.exits(0, "pull"), "restored", "Removed secret-name.bin, staged.txt")
	laptop.wantCode(desktop.code())
	says(t, laptop.read("debug.log"), "ignored")
	first.start("resume")
	first.ask("And now the docs")
	first.reply("The docs are done.")
	laptop.write("new.txt", "from the laptop\n")
	laptop.stateport("push")
	desktop.stateport("pull")
	desktop.wantCode(laptop.code())

	for _, w := range []*workspace{laptop, desktop} {
		record := fmt.Sprint(filesBelow(t, filepath.Join(w.dir, ".stateport", "ports")))
		for _, text := range []string{"Now add jitter", "continue", "Jitter is in.", "And now the docs", "The docs are done.", "The key was made anew for each attempt."} {
			if n := len(regexp.MustCompile(`"type":"(prompt|reply)","text":"`+text).FindAllString(record, -1)); n != 1 {
				t.Errorf("%q is recorded %d times", text, n)
			}
		}
	}
}

func TestWhenBothWentOn(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.write("pay/retry.go", "begun\n")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	for i, w := range []*workspace{laptop, desktop, laptop, desktop} {
		w.stateport("mark", "-t", "decision", fmt.Sprint("decision ", i))
		w.write("pay/retry.go", fmt.Sprintln("version", i))
	}
	ofLaptop, ofDesktop := laptop.code(), desktop.code()
	for range 2 {
		laptop.stateport("push")
		desktop.stateport("push")
		says(t, laptop.exits(0, "pull"), "pay/retry.go", "--worktree")
		says(t, desktop.exits(0, "pull"), "pay/retry.go", "--worktree")
	}
	laptop.wantCode(ofLaptop)
	desktop.wantCode(ofDesktop)
	for _, w := range []*workspace{laptop, desktop} {
		if diff := cmp.Diff([]string{"Mend it", "decision 0", "decision 1", "decision 2", "decision 3"}, w.eventTexts()); diff != "" {
			t.Error(diff)
		}
	}

	beside := &workspace{t: t, dir: filepath.Join(t.TempDir(), "beside"), env: laptop.env}
	says(t, laptop.exits(0, "pull", "--worktree", beside.dir), "main-from-")
	says(t, laptop.exits(0, "pull", "--worktree", beside.dir)+laptop.exits(0, "pull"), "Nothing new", "!Pulled")
	laptop.wantCode(ofLaptop)
	says(t, beside.read("pay/retry.go"), "version 3")
	laptop.stateport("mark", "the port is still active here")
	desktop.write("pay/retry.go", "version 4\n")
	desktop.stateport("push")
	beside.stateport("pull")
	says(t, beside.read("pay/retry.go"), "version 4")
}

func TestAPortEndedHereKeepsWhatWasAddedThere(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	laptop.stateport("end", "--next", "Add jitter")
	laptop.stateport("continue", "--start")
	desktop.stateport("mark", "-t", "decision", "Cap retries at three")
	desktop.stateport("push")
	laptop.stateport("push")
	laptop.stateport("pull")
	says(t, desktop.exits(0, "pull"), "was ended on your other machine")
	for _, w := range []*workspace{laptop, desktop} {
		says(t, w.stateport("capsule"), "Cap retries at three", "Add jitter")
		w.stateport("mark", "the child is active")
	}
}

func TestPortsFollowTheirCodeToAnyWorktree(t *testing.T) {
	t.Parallel()
	laptop, _ := newLaptop(t)
	laptop.stateport("start", "Work on main")
	linked := &workspace{t: t, dir: filepath.Join(t.TempDir(), "linked"), env: laptop.env}
	laptop.git("worktree", "add", "-qb", "feature", linked.dir)
	linked.stateport("start", "Work on the feature")
	linked.write("feature.txt", "begun\n")
	linked.stateport("push")

	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	desktop.stateport("mark", "from the desktop")
	says(t, strings.Join(desktop.eventTexts(), "|"), "Work on the feature|from the desktop")
	desktop.stateport("push")
	linked.stateport("pull")
	linked.stateport("mark", "linked again")
	laptop.stateport("mark", "main again")
	says(t, strings.Join(linked.eventTexts(), "|"), "Work on the feature|from the desktop|linked again")
	says(t, strings.Join(laptop.eventTexts(), "|"), "Work on main|main again")

	busy := laptop.otherMachine()
	busy.write("README.md", "other work\n")
	says(t, busy.exits(0, "pull"), "--worktree")
	beside := &workspace{t: t, dir: filepath.Join(t.TempDir(), "beside"), env: busy.env}
	busy.stateport("pull", "--worktree", beside.dir)
	beside.stateport("mark", "beside")
	says(t, strings.Join(beside.eventTexts(), "|")+beside.git("branch", "--show-current"), "Work on the feature|from the desktop|besidefeature\n")
}

func TestWhatIsForgottenIsForgottenEverywhere(t *testing.T) {
	t.Parallel()
	laptop, origin := newLaptop(t)
	laptop.stateport("start", "Mend it")
	laptop.stateport("mark", "the door code is hunter")
	laptop.stateport("push")
	desktop := laptop.otherMachine()
	desktop.stateport("pull")
	desktop.stateport("end", "--next", "Go on")
	laptop.stateport("mark", "a slip of the pen")
	laptop.stateport("push")
	says(t, decrypted(laptop, origin), "hunter", "slip")
	laptop.stateport("forget", "evt-0003")
	says(t, laptop.exits(0, "push"), "!may hold")
	says(t, decrypted(laptop, origin), "hunter", "!slip")

	// The desktop's ref has the text too, and must not bring it back.
	desktop.stateport("push")
	laptop.stateport("forget", "evt-0002")
	laptop.stateport("pull")
	says(t, laptop.exits(0, "push"), "may hold forgotten text")
	fresh := laptop.otherMachine()
	fresh.stateport("pull")
	says(t, desktop.exits(0, "pull"), "Erased 1 event")
	says(t, desktop.exits(0, "pull"), "Nothing new")
	desktop.stateport("push")
	says(t, decrypted(laptop, origin), "Go on", "!hunter")
	for _, w := range []*workspace{laptop, desktop, fresh} {
		for path, content := range filesBelow(t, w.dir) {
			if strings.Contains(content, "hunter") {
				t.Errorf("%s holds the text", path)
			}
		}
	}
}

func TestLaterPushesSendOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	laptop, origin := newLaptop(t)
	laptop.fill(20, 100)
	laptop.write("committed.bin", noise(1, 300<<10))
	laptop.commit("Add a large file")
	laptop.write("untracked.bin", noise(2, 300<<10))
	laptop.stateport("mark", "with a snapshot of both")
	laptop.stateport("push")
	laptop.git("-C", origin, "config", "receive.maxInputSize", "8192")
	for _, step := range []string{"one", "two", "three"} {
		laptop.write("README.md", step)
		if step == "two" {
			laptop.git("commit", "-qm", step, "README.md")
		}
		laptop.stateport("mark", step)
		says(t, laptop.exits(0, "push"), "1 new event in 1 port", "!key")
	}
	says(t, laptop.exits(0, "push"), "Nothing new")
	desktop := laptop.otherMachine()
	says(t, desktop.exits(0, "pull"), "2004 new events in 20 ports")
	desktop.wantCode(laptop.code())
}

func TestTwoPeopleAndTwoProjectsShareARemote(t *testing.T) {
	t.Parallel()
	laptop, origin := newLaptop(t)
	teammate := laptop.clone()
	unrelated := &workspace{t: t, dir: t.TempDir(), env: laptop.env}
	unrelated.git("init", "-q")
	unrelated.git("commit", "-qm", "Another project", "--allow-empty")
	for title, w := range map[string]*workspace{"Mine": laptop, "Theirs": teammate, "Unrelated": unrelated} {
		w.stateport("start", title)
		w.stateport("push", origin)
	}
	for want, w := range map[string]*workspace{"Mine": laptop, "Theirs": teammate} {
		other := w.otherMachine()
		other.stateport("pull")
		if ports := other.portFiles(); len(ports) != 1 || other.port("latest").Title != want {
			t.Errorf("want only %q, and got %q", want, ports)
		}
	}
}

func TestAFileIsABackupEvenWithoutGit(t *testing.T) {
	t.Parallel()
	w := &workspace{t: t, dir: t.TempDir(), env: environment(t.TempDir())}
	w.stateport("start", "No git here")
	says(t, w.exits(1, "push"), "no remote", "A file serves")
	w.stateport("push", "backup.stateport")
	w.stateport("mark", "later")
	w.stateport("push", "backup.stateport")
	must(t, os.RemoveAll(filepath.Join(w.dir, ".stateport")))
	w.stateport("pull", "backup.stateport")
	w.stateport("mark", "after the loss")
	says(t, strings.Join(w.eventTexts(), "|"), "No git here|later|after the loss")
	if !strings.HasPrefix(w.read("backup.stateport"), "age-encryption.org/v1") {
		t.Error("the file is not in age's format")
	}
}
