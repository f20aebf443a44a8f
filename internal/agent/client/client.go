// Package client finds the process of the coding agent that runs a hook, and
// later says whether it still runs. Nothing in a transcript tells a turn that
// is under way from one whose client was killed.
package client

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/sys/process"
)

// Process identifies a client. Its start tells it from a later process with the same id.
type Process struct {
	ID      int    `json:"id"`
	Started string `json:"started"`
}

// lookUp returns a process and its parent's id. Both are zero for one that has ended or cannot be seen.
func lookUp(id int) (p Process, parent int) {
	entry, lives := process.LookUp(id)
	if !lives {
		return Process{}, 0
	}
	return Process{ID: id, Started: strconv.FormatInt(entry.Started, 10)}, entry.Parent
}

// Calling returns the process that started this one, directly or through a
// shell, if it is the named program. Otherwise it returns the zero Process.
func Calling(program string) Process {
	caller, parent := lookUp(os.Getppid())
	if caller.isShell() {
		caller, _ = lookUp(parent)
	}
	if !caller.Is(program) {
		return Process{}
	}
	return caller
}

// Runner returns the nearest ancestor that is no shell. For a hook that is the
// client, under whatever name it was installed.
func Runner() Process {
	for _, ancestor := range Ancestors() {
		if !ancestor.isShell() {
			return ancestor
		}
	}
	return Process{}
}

// Ancestors returns the processes that this one descends from, nearest first, as far as they can be seen.
func Ancestors() (all []Process) {
	const most = 64
	for p, parent := lookUp(os.Getppid()); p.Started != "" && len(all) < most; p, parent = lookUp(parent) {
		all = append(all, p)
	}
	return all
}

// Is reports whether the process is the named program.
func (p Process) Is(program string) bool { return strings.HasPrefix(p.program(), program) }

func (p Process) isShell() bool { return strings.HasSuffix(p.program(), "sh") }

// Runs reports whether the process is known to be still there.
func (p Process) Runs() bool {
	now, _ := lookUp(p.ID)
	return p.Started != "" && now == p
}

// program returns the name of the process's program, or for Node that of its script.
// A script with the usual name goes by that of its package's folder.
func (p Process) program() string {
	for _, arg := range process.Arguments(p.ID) {
		switch name := filepath.Base(arg); {
		case name == "cli.js":
			return filepath.Base(filepath.Dir(arg))
		case name != "node" && !strings.HasPrefix(arg, "-"):
			return name
		}
	}
	return ""
}
