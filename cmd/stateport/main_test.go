package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// program is the stateport that TestMain built. Every test here runs it as users do.
var program string

func TestMain(m *testing.M) {
	// This call is never made. Without it the linker drops the program's code, and
	// go test reuses a result after that has changed. runtime.KeepAlive is not enough.
	if len(os.Args) == 0 {
		main()
	}
	dir, err := os.MkdirTemp("", "stateport-test-")
	if err != nil {
		log.Fatal(err)
	}
	program = filepath.Join(dir, "stateport")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", program, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is built
	if out, err := build.CombinedOutput(); err != nil {
		log.Fatalf("go build: %v\n%s", err, out)
	}
	// Some tests run it as another user.
	if err := os.Chmod(dir, 0o755); err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	if err := os.RemoveAll(dir); err != nil {
		log.Print(err)
	}
	os.Exit(status)
}

// environment is all that the program and git are given: nothing of the user's own.
func environment(home string) []string {
	return []string{
		"PATH=" + filepath.Dir(program) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "USERPROFILE=" + home, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "TZ=UTC",
		"STATEPORT_CACHE=" + os.Getenv("STATEPORT_CACHE"), // so that every test can be run with the cache on, and with it off
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=3",
		"GIT_CONFIG_KEY_0=user.name", "GIT_CONFIG_VALUE_0=dev",
		"GIT_CONFIG_KEY_1=user.email", "GIT_CONFIG_VALUE_1=dev@example.com",
		"GIT_CONFIG_KEY_2=init.defaultBranch", "GIT_CONFIG_VALUE_2=main",
	}
}

// workspace is a git repository with one commit, for tests that a script cannot express.
type workspace struct {
	t   testing.TB
	dir string
	env []string
}

func newWorkspace(t testing.TB) *workspace {
	t.Helper()
	w := &workspace{t: t, dir: t.TempDir(), env: environment(t.TempDir())}
	w.write("README.md", "A project.\n")
	w.git("init", "-q")
	w.git("add", ".")
	w.git("commit", "-qm", "Begin")
	return w
}

// command returns a command, not yet started, that runs in the workspace.
func (w *workspace) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

// output runs a command that must succeed, and returns its standard output.
func (w *workspace) output(name string, args ...string) string {
	w.t.Helper()
	cmd := w.command(name, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", fmt.Sprint(filepath.Base(name), args), err, &stderr)
	}
	return string(out)
}

func (w *workspace) stateport(args ...string) string {
	w.t.Helper()
	return w.output(program, args...)
}

// decode runs the program and reads the JSON that it prints.
func (w *workspace) decode(into any, args ...string) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(w.stateport(args...)), into))
}

func (w *workspace) git(args ...string) string {
	w.t.Helper()
	return w.output("git", args...)
}

func (w *workspace) write(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.t, os.WriteFile(path, []byte(content), 0o644))
}

func (w *workspace) read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	must(w.t, err)
	return string(content)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
