//go:build agents

package agents

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience is how long a client may take. It matters only when a test fails.
const patience = 4 * time.Minute

// world is one user's machine: a home folder and a small project whose test fails.
type world struct {
	*testing.T
	home, tmp string
	project   string
	worktrees []string
	env       []string // later entries win, so a test can overrule a client's
	// beforeKill, if set, is called while a client waits for a model that hangs.
	beforeKill func()
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	// Sockets go in here, and the path of t.TempDir is too long for them.
	base, err := os.MkdirTemp("", "world")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(base) }) // a client's helper may still be writing
	w := &world{T: t, home: filepath.Join(base, "home"), tmp: filepath.Join(base, "tmp"), project: filepath.Join(base, "shop")}
	w.worktrees = []string{w.project}
	w.env = []string{
		"PATH=" + os.Getenv(programsEnv) + ":/usr/bin:/bin", "HOME=" + w.home, "TMPDIR=" + w.tmp,
		"SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm-256color",
		"NODE_COMPILE_CACHE=" + filepath.Join(os.Getenv(programsEnv), "node-cache"), // the clients start faster
	}
	w.write(filepath.Join(w.tmp, ".keep"), "")
	// Codex runs commands in a login shell, whose system profile may reset PATH.
	w.write(filepath.Join(w.home, ".profile"), "PATH=\""+os.Getenv(programsEnv)+":$PATH\"\n")
	w.write(filepath.Join(w.home, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n")
	w.write(filepath.Join(w.project, "src", "price.js"), "exports.total = (a, b) =>\n  a - b;\n")
	w.write(filepath.Join(w.project, "src", "total.test.js"), "require('assert').equal(require('./price').total(2, 3), 5);\n")
	w.run(w.project, "git", "init", "-q", "-b", "main")
	w.run(w.project, "git", "add", ".")
	w.run(w.project, "git", "commit", "-q", "-m", "Open the shop")
	return w
}

func (w *world) addWorktree() string {
	dir := w.project + "-linked"
	w.run(w.project, "git", "worktree", "add", "-q", "-b", "linked", dir)
	w.worktrees = append(w.worktrees, dir)
	return dir
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(path, content string) {
	w.check(os.MkdirAll(filepath.Dir(path), 0o755))
	w.check(os.WriteFile(path, []byte(content), 0o644))
}

// mergeJSON sets top-level keys and keeps the others.
func (w *world) mergeJSON(path string, values object) {
	merged := object{}
	if old, err := os.ReadFile(path); err == nil {
		w.check(json.Unmarshal(old, &merged))
	}
	maps.Copy(merged, values)
	w.write(path, jsonText(merged))
}

func (w *world) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(os.Getenv(programsEnv), program), args...)
	cmd.Dir, cmd.Env = dir, w.env
	return cmd
}

// run returns the output of a program that must succeed.
func (w *world) run(dir, program string, args ...string) string {
	w.Helper()
	out, err := w.command(dir, program, args...).CombinedOutput()
	if err != nil {
		w.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}

// serve starts a model, and returns the environment that aims the client at it.
func (w *world) serve(c *client, script []step) (*model, []string) {
	m := &model{vendor: c.vendor, script: script, hung: make(chan struct{})}
	server := httptest.NewServer(m)
	w.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return m, append(append(c.configure(w, server.URL), c.flagsEnv()+"="+c.flags, c.versionEnv()+"="+c.version), w.env...)
}

// converse runs a client headless through the whole script, and returns the
// text of each request that the model got.
func (w *world) converse(c *client, dir, prompt string, script ...step) []string {
	w.Helper()
	return w.headless(c, dir, append(strings.Fields(c.headless), prompt), script)
}

// resume is converse for the client's latest conversation.
func (w *world) resume(c *client, dir, prompt string, script ...step) []string {
	w.Helper()
	return w.headless(c, dir, append(strings.Fields(c.resume), prompt), script)
}

func (w *world) headless(c *client, dir string, args []string, script []step) []string {
	w.Helper()
	r := w.start(c, dir, args, script)
	if r.await(r.model.hung) {
		time.Sleep(2 * time.Second) // clients write their transcripts a moment late
		if w.beforeKill != nil {
			w.beforeKill()
		}
		r.kill()
	}
	requests := r.model.seen()
	if len(requests) < len(script) {
		w.Fatalf("%s stopped after %d of %d steps:\n%s", c.name, len(requests), len(script), &r.output)
	}
	return requests
}

// running is a client that was started headless.
type running struct {
	w      *world
	cmd    *exec.Cmd
	model  *model
	output bytes.Buffer // may be read once exited is closed
	exited chan struct{}
}

// start runs a client in the background. It is killed at the end of the test, if not before.
func (w *world) start(c *client, dir string, args []string, script []step) *running {
	w.Helper()
	r := &running{w: w, cmd: w.command(dir, c.name, args...), exited: make(chan struct{})}
	r.model, r.cmd.Env = w.serve(c, script)
	r.cmd.Stdout, r.cmd.Stderr = &r.output, &r.output
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r.cmd.WaitDelay = time.Second
	w.check(r.cmd.Start())
	go func() {
		defer close(r.exited)
		_ = r.cmd.Wait() // it fails after a usage limit or a kill
	}()
	w.Cleanup(r.kill)
	return r
}

// await waits for a channel to be closed, and returns false if the client exits first.
func (r *running) await(closed <-chan struct{}) bool {
	r.w.Helper()
	select {
	case <-closed:
		return true
	case <-r.exited:
	case <-time.After(patience):
		r.kill()
		r.w.Fatalf("%s did not finish:\n%s", r.cmd, &r.output)
	}
	return false
}

func (r *running) kill() {
	select {
	case <-r.exited:
	default:
		_ = syscall.Kill(-r.cmd.Process.Pid, syscall.SIGKILL) // it may have just exited
		<-r.exited
	}
}

// inTerminal is converse for a command line that starts the client's
// terminal interface. The terminal is closed when the script has been played.
func (w *world) inTerminal(c *client, dir string, args []string, script ...step) []string {
	w.Helper()
	m, env := w.serve(c, script)
	tmux := func(args ...string) *exec.Cmd {
		cmd := w.command(dir, "tmux", append([]string{"-S", filepath.Join(w.tmp, "tmux")}, args...)...)
		cmd.Env = env
		return cmd
	}
	const stayOpen = `"$@"; echo "exit status $?"; read -r _`
	w.check(tmux(append([]string{"new-session", "-d", "-x", "150", "-y", "50", "sh", "-c", stayOpen, "sh"}, args...)...).Run())
	defer func() { w.check(tmux("kill-server").Run()) }()
	for deadline := time.Now().Add(patience); len(m.seen()) < len(script); time.Sleep(250 * time.Millisecond) {
		screen, err := tmux("capture-pane", "-p").Output()
		w.check(err)
		if time.Now().After(deadline) || bytes.Contains(screen, []byte("exit status")) {
			w.Fatalf("%s stopped after %d of %d steps:\n%s", c.name, len(m.seen()), len(script), screen)
		}
	}
	return m.seen()
}
