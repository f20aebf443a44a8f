// Package carry takes a project's record and one worktree's code to the same
// user's other machine, encrypted, through a git remote or a file. Start with
// [Push] and [Pull]; docs/machines.md gives the rules, and docs/format.md the payload.
package carry

import (
	"errors"
	"os"
	"strings"
)

// The causes of failures that a front end may want to add advice to.
var (
	ErrWrongKey     = errors.New("it was encrypted with another key")
	ErrDamaged      = errors.New("it is cut short or was altered")
	ErrNothingThere = errors.New("nothing has been pushed there")
	// ErrUnsigned is about a payload in the first format, which anyone who knows the key's public half could have written.
	ErrUnsigned = errors.New("it is in the first format, which does not prove who wrote it")
	ErrNoRemote = errors.New("this project has no remote")
	// ErrTransport is git's failure to reach a remote, or the remote's refusal.
	ErrTransport = errors.New("git failed")
)

// machineName is what people call this machine. Nothing depends on it being unique.
func machineName() string {
	host, _ := os.Hostname() // a machine without a name is still another machine
	if name, _, _ := strings.Cut(host, "."); name != "" {
		return name
	}
	return "unnamed"
}
