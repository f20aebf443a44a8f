// Package cli is the command line: it parses, calls the engine and prints.
//
// Results go to standard output and everything else to standard error. [Main] adds to
// an error the command that mends it, from wording.go, and alone chooses exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/term"
)

// The exit statuses. run exits as its command did.
const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitRefused = 3
)

// System is what the program is given by its surroundings.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Now            func() time.Time
	// ServeMCP serves the Model Context Protocol on the streams until the client leaves.
	ServeMCP func(ctx context.Context, opts engine.Options, machine setup.Machine, version string, in io.Reader, out io.Writer) error
}

// Main runs one command line, without the program's name, and returns its exit status.
func Main(ctx context.Context, args []string, system System) int {
	s := &session{System: system, ctx: ctx, out: term.NewScreen(system.Stdout, system.Getenv)}
	err := s.run(args)
	if _, reported := errors.AsType[reportedError](err); err != nil && !reported {
		s.sayf("stateport: %s", s.explain(err))
	}
	return exitStatus(err)
}

// exitStatus is the one place where an exit status is chosen.
func exitStatus(err error) int {
	switch reported, isReported := errors.AsType[reportedError](err); {
	case err == nil:
		return exitDone
	case isReported:
		return reported.status
	case fault.IsBadValue(err):
		return exitUsage
	}
	return exitFailed
}

// reportedError ends a command that has told the user all there is to tell. Its
// status may be zero, if it is that of a program that was run for the user.
type reportedError struct{ status int }

func (e reportedError) Error() string { return fmt.Sprintf("exit status %d", e.status) }

var (
	errReported = reportedError{exitFailed}
	// errEditsKept says that files which were edited by hand were not overwritten.
	errEditsKept = reportedError{exitRefused}
)

// usagef returns the error for a mistake in the command line itself.
func usagef(format string, args ...any) error {
	return fault.Invalid(fault.Plain, "%s", fmt.Sprintf(format, args...))
}
