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

// status is what the system knows of a process. It is zero for one that has ended or cannot be seen.
type status struct {
	parent  int
	started string
}

func statusOf(id int) status {
	p, lives := process.LookUp(id)
	if !lives {
		return status{}
	}
	return status{parent: p.Parent, started: strconv.FormatInt(p.Started, 10)}
}

// Calling returns the process that started this one, directly or through a
// shell, if it is the named program. Otherwise it returns the zero Process.
func Calling(program string) Process {
	id := os.Getppid()
	if strings.HasSuffix(programName(process.Arguments(id)), "sh") {
		id = statusOf(id).parent
	}
	if !(Process{ID: id}).Is(program) {
		return Process{}
	}
	return Process{ID: id, Started: statusOf(id).started}
}

// Ancestors returns the processes that this one descends from, nearest first, as far as they can be seen.
func Ancestors() (all []Process) {
	const most = 64
	for id := os.Getppid(); len(all) < most; {
		status := statusOf(id)
		if status.started == "" {
			break
		}
		all, id = append(all, Process{ID: id, Started: status.started}), status.parent
	}
	return all
}

// Is reports whether the process is the named program.
func (p Process) Is(program string) bool {
	return strings.HasPrefix(programName(process.Arguments(p.ID)), program)
}

// Runs reports whether the process is known to be still there.
func (p Process) Runs() bool { return p.Started != "" && statusOf(p.ID).started == p.Started }

// programName returns the name of a program, or for Node that of its script.
// A script with the usual name goes by that of its package's folder.
func programName(args []string) string {
	for _, arg := range args {
		switch name := filepath.Base(arg); {
		case name == "cli.js":
			return filepath.Base(filepath.Dir(arg))
		case name != "node" && !strings.HasPrefix(arg, "-"):
			return name
		}
	}
	return ""
}
