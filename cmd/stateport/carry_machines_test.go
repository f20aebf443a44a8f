package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/google/go-cmp/cmp"
)

// newLaptop returns a project with a key, and the bare repository that is its origin.
func newLaptop(t testing.TB) (laptop *workspace, origin string) {
	t.Helper()
	laptop, origin = newWorkspace(t), filepath.Join(t.TempDir(), "shop.git")
	laptop.dir, _ = filepath.EvalSymlinks(laptop.dir)
	laptop.write("pay/retry.go", "package pay\n")
	laptop.write("pay/old.go", "package pay // old\n")
	laptop.write(".gitignore", "*.log\n")
	laptop.commit("Add pay")
	laptop.git("init", "-q", "--bare", origin)
	laptop.git("remote", "add", "origin", origin)
	laptop.git("push", "-qu", "origin", "main")
	laptop.stateport("key")
	return laptop, origin
}

// clone returns a clone of origin with a home folder of its own, and no key.
func (w *workspace) clone(flags ...string) *workspace {
	w.t.Helper()
	other := &workspace{t: w.t, dir: w.t.TempDir(), env: environment(w.t.TempDir())}
	other.dir, _ = filepath.EvalSymlinks(other.dir)
	other.git(append(append([]string{"clone", "-q"}, flags...), strings.TrimSpace(w.git("remote", "get-url", "origin")), ".")...)
	return other
}

// otherMachine is a clone that has been given the key.
func (w *workspace) otherMachine(flags ...string) *workspace {
	w.t.Helper()
	other := w.clone(flags...)
	set := other.command(program, "key", "--set")
	set.Stdin = strings.NewReader(w.stateport("key"))
	must(w.t, set.Run())
	return other
}

func (w *workspace) commit(message string) {
	w.t.Helper()
	w.git("add", "-A")
	w.git("commit", "-qm", message)
}

// exits runs the program, which must end with that status, and returns all that it printed.
func (w *workspace) exits(status int, args ...string) string {
	w.t.Helper()
	cmd := w.command(program, args...)
	out, _ := cmd.CombinedOutput() // the status is checked below
	if cmd.ProcessState.ExitCode() != status {
		w.t.Fatalf("stateport %v exited %d, want %d:\n%s", args, cmd.ProcessState.ExitCode(), status, out)
	}
	return string(out)
}

// code describes the branch, the index, and every file outside .git and the store, with its mode.
func (w *workspace) code() map[string]string {
	w.t.Helper()
	code := map[string]string{
		" status": w.git("--no-optional-locks", "status", "--porcelain=v2", "-uall"), " index": w.git("ls-files", "--stage"),
		" head": w.git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
	}
	must(w.t, filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, w.dir+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == ".git" || strings.HasPrefix(name, ".stateport")):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0:
			code[name], err = os.Readlink(path)
		case !entry.IsDir() && name != ".git" && !strings.HasSuffix(name, ".log"):
			info, _ := entry.Info() // it has just been listed
			code[name] = fmt.Sprint(info.Mode(), " ", w.read(name))
		}
		return err
	}))
	return code
}

func (w *workspace) wantCode(want map[string]string) {
	w.t.Helper()
	if diff := cmp.Diff(want, w.code()); diff != "" {
		w.t.Fatalf("the code differs (-want +got):\n%s", diff)
	}
}

// eventTexts returns the texts of the latest port's events, in order.
func (w *workspace) eventTexts() (texts []string) {
	w.t.Helper()
	for _, event := range w.port("latest").Events {
		texts = append(texts, event.Text)
	}
	return texts
}

// decrypted returns all the text that the key can read in the objects that the remote's refs lead to.
func decrypted(w *workspace, remote string) string {
	w.t.Helper()
	identity, err := age.ParseX25519Identity(strings.TrimSpace(w.stateport("key")))
	must(w.t, err)
	var all strings.Builder
	for id := range strings.FieldsSeq(w.git("-C", remote, "rev-list", "--objects", "--no-object-names", "--filter=object:type=blob", "--filter-provided-objects", "--glob=refs/stateport")) {
		plain, err := age.Decrypt(strings.NewReader(w.git("-C", remote, "cat-file", "blob", id)), identity)
		must(w.t, err)
		text, err := gzip.NewReader(plain)
		must(w.t, err)
		_, err = io.Copy(&all, text)
		must(w.t, err)
	}
	return all.String()
}

// serveDaemon answers git's own protocol for a repository on a loopback port, and returns its address.
func serveDaemon(w *workspace, repository string) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(w.t, err)
	w.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			socket, _ := connection.File() // without it the client fails
			daemon := w.command("git", "daemon", "--inetd", "--log-destination=none", "--export-all", "--enable=receive-pack", "--base-path="+filepath.Dir(repository))
			daemon.Stdin, daemon.Stdout = socket, socket
			_ = daemon.Run() // the client reports what went wrong
			socket.Close()
			_ = connection.Close()
		}
	}()
	return fmt.Sprintf("git://%s/%s", listener.Addr(), filepath.Base(repository))
}

// serveHTTP serves a repository on a loopback port. Only a request with the header "Pass: yes" may push.
func serveHTTP(w *workspace, repository string) string {
	git, err := exec.LookPath("git")
	must(w.t, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(repository), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=dev"}}
	server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		if strings.Contains(request.RequestURI, "receive-pack") && request.Header.Get("Pass") != "yes" {
			http.Error(answer, "no", http.StatusForbidden)
			return
		}
		backend.ServeHTTP(answer, request)
	}))
	w.t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(repository)
}

// stopInMidTask leaves a conversation that is cut off, checks in three states, and every kind of uncommitted change.
func stopInMidTask(w *workspace) *chat {
	w.t.Helper()
	w.git("switch", "-qc", "secret-branch")
	w.write("pay/committed.go", "package pay // committed\n")
	w.commit("A secret subject")
	must(w.t, os.Mkdir(filepath.Join(w.dir, ".stateport"), 0o700))
	w.stateport("setup", "claude", "--scope", "user")
	w.stateport("add", "rule", "Never touch the ledger")
	c := w.chat("claude")
	c.open("Mend the secret double charge")
	c.shell("go vet ./...", "")
	c.edit("pay/retry.go")
	w.stateport("mark", "-t", "decision", "Cap retries at three")
	c.reply("The key was made anew for each attempt.")
	c.ask("Now add jitter")
	w.write("secret-name.bin", "secret content\r\n\x00\xff")
	w.write("bin/run", "#!/bin/sh\n")
	w.write("debug.log", "ignored")
	must(w.t, os.Chmod(filepath.Join(w.dir, "bin/run"), 0o750))
	must(w.t, os.Symlink("../README.md", filepath.Join(w.dir, "pay/link")))
	must(w.t, os.Remove(filepath.Join(w.dir, "pay/old.go")))
	w.write("staged.txt", "as staged\n")
	w.git("add", "staged.txt")
	w.write("staged.txt", "edited since\n")
	w.stateport("run", "--", "git", "--version")
	c.logResult(c.logCall("Bash", object{"command": "go test ./pay"}), "Exit code 1\nFAIL jitter") // no hook sees it
	return c
}

// noise returns bytes that do not compress.
func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it cannot fail
	return string(data)
}
