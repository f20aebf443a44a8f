package main

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stateport/stateport/timeline"
)

// TestFullDisk fills a small file system of its own, in a mount namespace.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	inNamespace := []string{"--map-root-user", "--mount", "sh", "-ec"}
	if err := w.command("unshare", append(inNamespace, "mount -t tmpfs tmpfs .")...).Run(); err != nil {
		t.Skipf("cannot mount a file system: %v", err)
	}
	w.output("unshare", append(inNamespace, `
		mkdir .stateport && mount -t tmpfs -o size=2m tmpfs .stateport
		stateport start 'full disk' && stateport mark before
		cat /dev/zero >.stateport/filler || true
		echo edit >README.md
		if stateport mark lost 2>../refusal; then exit 1; fi
		grep 'as it was.*no space left' ../refusal
		if stateport end --next lost; then exit 1; fi
		stateport capsule | grep before
		stateport run -- echo still runs | grep 'still runs'
		rm .stateport/filler
		stateport mark after && stateport end --next on
		cp -a .stateport ../store`)...)
	w.output("cp", "-a", "../store/.", ".stateport")
	p := w.port("latest")
	p.mustHoldOnce(t, []string{"before", "after", "on"})
	if len(p.Events) != 6 {
		t.Errorf("the port has %d events, want 6", len(p.Events))
	}
}

// unprivileged runs the program as a user whom a file's mode can stop, which root is not.
func (w *workspace) unprivileged(args ...string) (string, error) {
	cmd := w.command(program, args...)
	if os.Geteuid() == 0 {
		w.output("chown", "-R", "65534", filepath.Dir(w.dir))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestForgetGoesOnPastACacheThatStays(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "keys")
	w.stateport("mark", "-t", "decision", "The door code is zebra")
	id := w.eventSaying("zebra")
	w.stateport("end", "--done")
	w.write(".stateport/cache/stuck/file", "")
	w.output("chmod", "a-w", ".stateport/cache/stuck")
	t.Cleanup(func() { w.output("chmod", "u+w", ".stateport/cache/stuck") })
	out, err := w.unprivileged("forget", id)
	if err == nil {
		t.Error("it succeeded")
	}
	says(t, out, "Forgot", "the cache may still hold the text")
	if holders, _ := w.command("grep", "-rl", "zebra", ".stateport/ports", ".stateport/rooms").Output(); len(holders) > 0 {
		t.Errorf("the text is still in %s", holders)
	}
}

func TestReadOnlyStore(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "read only")
	w.write("new.txt", "new")
	w.stateport("run", "--", "true")
	w.output("chmod", "-R", "a+rX,a-w", ".stateport")
	t.Cleanup(func() { w.output("chmod", "-R", "u+w", ".stateport") })
	if out, err := w.unprivileged("capsule"); err != nil || !strings.Contains(out, "FRESH") || strings.Contains(out, "warning") {
		t.Errorf("capsule: %v\n%s", err, out)
	}
	if out, err := w.unprivileged("run", "--", "echo", "ran"); err != nil || !strings.HasPrefix(out, "ran\nstateport: nothing was recorded") {
		t.Errorf("run: %v\n%s", err, out)
	}
	w.env = append(w.env, "CODEX_SESSION_ID=sandboxed")
	if out, err := w.unprivileged("mark", "refused"); err == nil || !strings.Contains(out, "mcp__stateport__mark") {
		t.Errorf("mark: %v\n%s", err, out)
	}
}

func TestRunPassesSignalsOn(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "signals")
	cmd := w.command(program, "run", "--", "sh", "-c", `trap 'exit 42' TERM; echo ready; while :; do sleep 0.05; done`)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 42 {
		t.Errorf("run ended with %v, want the command's own status 42", err)
	}
	if last := w.port("latest").Events[1]; last.Type != timeline.Failed {
		t.Errorf("it recorded %+v", last)
	}
}

func TestRunKeepsMemoryFlat(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "loud")
	cmd := w.capped("run", "--", "sh", "-c", "yes a line of output | head -c 1500000000; echo; echo the end")
	cmd.Stdout = io.Discard
	must(t, cmd.Run())
	if output := w.port("latest").Events[1].Command.Output; !strings.HasSuffix(output, "the end") || len(output) > 4<<10 {
		t.Errorf("it kept %d bytes: %q", len(output), output)
	}
}

// capped returns a command that the kernel ends if it uses 512 MiB of memory or a minute of processor time.
func (w *workspace) capped(args ...string) *exec.Cmd {
	return w.command("sh", append([]string{"-c", `ulimit -d 524288 && ulimit -t 60 && exec "$@"`, "sh", program}, args...)...)
}

func TestGitFolderGainsOnlyTheSecondCopy(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.git("update-index", "--split-index")
	w.write("README.md", "edited")
	w.write("new.txt", "untracked")
	// Any command that took the index's lock would now fail.
	w.write(".git/index.lock", "")
	listing := func() (files []string) {
		must(t, filepath.WalkDir(filepath.Join(w.dir, ".git"), func(path string, entry fs.DirEntry, err error) error {
			if path == filepath.Join(w.dir, ".git", "stateport") {
				return filepath.SkipDir
			}
			if err == nil && !entry.IsDir() {
				content, _ := os.ReadFile(path) // it was just listed
				files = append(files, path+" "+string(content))
			}
			return err
		}))
		return files
	}
	before := listing()
	for _, line := range []string{
		"start work", "mark -t decision one --file new.txt", "run -- true", "add task later", "end --next on", "capsule", "status",
		"continue --start", "verify --yes", "room", "share --all", "next", "context new.txt", "search one", "dashboard", "forget evt-1",
	} {
		if out, err := w.command(program, strings.Fields(line)...).CombinedOutput(); err != nil || strings.Contains(string(out), "no snapshot") {
			t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
	if after := listing(); strings.Join(before, "") != strings.Join(after, "") {
		t.Errorf(".git had %d files and has %d, or one has changed", len(before), len(after))
	}
}
