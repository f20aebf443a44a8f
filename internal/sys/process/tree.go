//go:build linux || darwin

package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"
)

// HasTrees says whether [StartTree] works on this system.
const HasTrees = true

const (
	// graceTime is how long processes have to end when asked, and killTime when killed.
	graceTime = time.Second
	killTime  = 5 * time.Second
)

// Tree is a command with every process that it starts, however far they detach themselves.
// Until End or Release has returned, this process must start no other: that would be taken for one of them.
type Tree struct {
	family
	cmd    *exec.Cmd
	exited chan struct{}
	status int
	paused atomic.Bool
	// guard ends the tree if lifeline closes with nothing written to it, as when this process is killed.
	guard    *exec.Cmd
	lifeline io.WriteCloser
}

// StartTree starts cmd in this process's group, so that the terminal's keys reach it. mark, as NAME=value,
// is added to its environment. If this process dies first, the command onDeath is run, and should call [EndMarked].
func StartTree(cmd *exec.Cmd, mark string, onDeath []string) (*Tree, error) {
	t := &Tree{cmd: cmd, exited: make(chan struct{})}
	t.guard = exec.Command("/bin/sh", append([]string{"-c", `read -r _ || exec "$@"`, "sh"}, onDeath...)...)
	t.guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of what is sent to the group
	var err error
	if t.lifeline, err = t.guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := t.guard.Start(); err != nil {
		return nil, err
	}
	adoptOrphans()
	t.family = family{mark: mark, parent: os.Getpid(), others: children(os.Getpid())}
	cmd.Env, cmd.WaitDelay = append(cmd.Environ(), mark), graceTime
	if err := cmd.Start(); err != nil {
		t.dismissGuard()
		return nil, err
	}
	go t.wait(cmd.Process.Pid)
	return t, nil
}

// wait collects the orphans too, until the command itself has exited.
func (t *Tree) wait(id int) {
	defer close(t.exited)
	for {
		var status syscall.WaitStatus
		changed, err := syscall.Wait4(-1, &status, syscall.WUNTRACED, nil)
		switch {
		case err != nil && !errors.Is(err, syscall.EINTR):
			t.status = cannotRun
			return
		case changed != id:
		case status.Exited(), status.Signaled():
			t.status = shellStatus(status)
			return
		default:
			t.stopAlongWith(id)
		}
	}
}

// stopAlongWith gives the terminal back to the shell if the command has stopped itself alone, as
// some do at Ctrl-Z. If the whole group was stopped, the command runs again by the time of the check.
func (t *Tree) stopAlongWith(id int) {
	time.Sleep(50 * time.Millisecond)
	if p, _ := lookUp(id); p.Stopped && !t.paused.Load() {
		_ = syscall.Kill(0, syscall.SIGTSTP) // a process may always signal its own group
	}
}

// Exited is closed when the command itself has exited.
func (t *Tree) Exited() <-chan struct{} { return t.exited }

// Status waits for the command to exit, and returns its exit code as a shell would give it.
func (t *Tree) Status() int {
	<-t.exited
	return t.status
}

// Pause stops every process, until Resume or End.
func (t *Tree) Pause() {
	t.paused.Store(true)
	send(t.members(), syscall.SIGSTOP)
}

// Resume undoes Pause.
func (t *Tree) Resume() {
	send(t.members(), syscall.SIGCONT)
	t.paused.Store(false)
}

// End asks every process to end, kills those that do not, and returns once all are gone.
func (t *Tree) End() error {
	t.paused.Store(true)
	if err := t.end(); err != nil {
		return err
	}
	t.Release()
	return nil
}

// Release waits for the command itself, and leaves alone whatever else still runs.
func (t *Tree) Release() {
	<-t.exited
	t.dismissGuard()
	_ = t.cmd.Wait() // only for its output to be copied: the status has been collected
	for id := 1; id > 0; {
		id, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil) // it fails once there is no child
	}
}

func (t *Tree) dismissGuard() {
	_, _ = io.WriteString(t.lifeline, "\n") // if it has gone there is nothing to dismiss
	_ = t.guard.Wait()
}

// EndMarked ends what is left of a tree whose starter has died.
func EndMarked(mark string) error { return (&family{mark: mark}).end() }

// family picks out the processes of a tree: those with the mark, those that
// have been seen in it, the new children of parent, and the descendants of all these.
type family struct {
	mark   string
	parent int
	others []Identity
	seen   map[Identity]bool
}

func children(parent int) (found []Identity) {
	for _, p := range table() {
		if p.Parent == parent {
			found = append(found, p.Identity)
		}
	}
	return found
}

// members lists parents before their children.
func (f *family) members() (ids []int) {
	all, in := table(), map[int]bool{}
	slices.SortFunc(all, func(a, b Entry) int { return cmp.Compare(a.Started, b.Started) })
	if f.seen == nil {
		f.seen = map[Identity]bool{}
	}
	add := func(belongs func(Entry) bool) (added bool) {
		for _, p := range all {
			if !in[p.ID] && belongs(p) {
				ids, in[p.ID], f.seen[p.Identity], added = append(ids, p.ID), true, true, true
			}
		}
		return added
	}
	add(func(p Entry) bool {
		isNewChild := f.parent != 0 && p.Parent == f.parent && !slices.Contains(f.others, p.Identity)
		return f.seen[p.Identity] || isNewChild || slices.Contains(environment(p.ID), f.mark)
	})
	for more := true; more; {
		more = add(func(p Entry) bool { return in[p.Parent] })
	}
	return ids
}

func (f *family) end() error {
	left := f.members()
	send(left, syscall.SIGTERM)
	send(left, syscall.SIGCONT)
	for began := time.Now(); len(left) > 0; left = f.members() {
		if waited := time.Since(began); waited > graceTime+killTime {
			return fmt.Errorf("process %d could not be ended", left[0])
		} else if waited > graceTime {
			send(left, syscall.SIGKILL)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return nil
}

func send(ids []int, signal syscall.Signal) {
	for _, id := range ids {
		_ = syscall.Kill(id, signal) // it may have just ended
	}
}
