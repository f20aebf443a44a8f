// Package process runs a command on the user's behalf, as if they had run it
// themselves, and keeps the end of what it printed. A [Tree] can also end all that it started.
package process

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stateport/stateport/internal/text/term"
)

// The exit statuses that a shell gives.
const (
	cannotRun  = 126
	notFound   = 127
	signalBase = 128
)

// Streams are the command's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Result is how a command ended.
type Result struct {
	// ExitCode is as a shell would give it: 128 plus the number of a signal that ended it.
	ExitCode int
	Tail     string
}

// Interrupted reports whether an exit code is that of a command which someone stopped.
func Interrupted(code int) bool {
	return code == signalBase+int(syscall.SIGINT) || code == signalBase+int(syscall.SIGTERM) || code == signalBase+int(syscall.SIGHUP)
}

// Signalled reports whether an exit code is that of a command which any signal ended.
func Signalled(code int) bool { return code > signalBase }

// Run runs args in dir, passing streams and signals through. The error is for a command that could not start.
func Run(args []string, dir string, streams Streams) (Result, error) {
	var end Tail
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdin = dir, streams.In
	cmd.Stdout, cmd.Stderr = io.MultiWriter(streams.Out, &end), io.MultiWriter(streams.Err, &end)
	if sameFile(streams.Out, streams.Err) {
		cmd.Stderr = cmd.Stdout // one pipe keeps the two in order
	}
	cmd.WaitDelay = time.Second // for a server that it leaves running with our pipes

	code, err := runToEnd(cmd, syscall.SIGPIPE)
	switch {
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return Result{ExitCode: notFound}, fmt.Errorf("cannot run %q: not found%s", args[0], shellHint(args[0]))
	case err != nil:
		return Result{ExitCode: code}, fmt.Errorf("cannot run %q: %w", args[0], err)
	}
	return Result{ExitCode: code, Tail: end.String()}, nil
}

// Attach runs cmd with the streams as its own, so that it can take over the
// terminal, and returns its exit code. The error is for one that could not start.
func Attach(cmd *exec.Cmd, streams Streams) (int, error) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.In, streams.Out, streams.Err
	return runToEnd(cmd)
}

// runToEnd runs cmd and returns its exit code. Meanwhile this process survives
// the signals that ask it to end, which are passed on, and those in alsoCaught.
func runToEnd(cmd *exec.Cmd, alsoCaught ...os.Signal) (int, error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, append(alsoCaught, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)...)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return cannotRun, err
	}
	go forward(signals, cmd.Process, term.IsTerminal(cmd.Stdin))

	_ = cmd.Wait() // the status says all there is to say
	return shellStatus(cmd.ProcessState.Sys().(syscall.WaitStatus)), nil
}

func shellStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return StatusOf(status.Signal())
	}
	return status.ExitStatus()
}

// StatusOf returns the exit code that a shell gives for a command which a signal ended.
func StatusOf(signal syscall.Signal) int { return signalBase + int(signal) }

func shellHint(program string) string {
	if strings.ContainsAny(program, " =") {
		return " (a shell line needs: sh -c '...')"
	}
	return ""
}

func forward(signals <-chan os.Signal, to *os.Process, onTerminal bool) {
	for s := range signals {
		// A terminal sends its keys to the command too, and a closed pipe reaches it when we stop reading.
		if s != syscall.SIGPIPE && (!onTerminal || s != syscall.SIGINT && s != syscall.SIGQUIT) {
			_ = to.Signal(s) // it may have just ended
		}
	}
}

func sameFile(a, b io.Writer) bool {
	stat := func(w io.Writer) fs.FileInfo {
		file, _ := w.(*os.File)
		info, _ := file.Stat() // nil for anything but an open file
		return info
	}
	return os.SameFile(stat(a), stat(b))
}

// Tail keeps the last bytes written to it, in constant memory.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

const tailSize = 32 << 10

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.data = append(t.data, p...); len(t.data) > 2*tailSize {
		t.data = t.data[:copy(t.data, t.data[len(t.data)-tailSize:])]
	}
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}
