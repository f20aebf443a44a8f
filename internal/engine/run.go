package engine

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/evidence/verdict"
	"github.com/stateport/stateport/internal/sys/process"
	"github.com/stateport/stateport/timeline"
)

// Ran is how a command ended, and the record of it.
type Ran struct {
	ExitCode int
	// Event is nil if nothing was recorded, and Unrecorded says why.
	Event      *timeline.Event
	Unrecorded error
}

// Run runs a command and records it as a check of the given paths. The command
// runs whether or not it can be recorded; the error is for one that cannot start.
func (e *Engine) Run(ctx context.Context, args, files []string, streams process.Streams) (Ran, error) {
	check := Check{Command: timeline.Command{Line: shell.Quote(args), Args: args}}
	var dirs []string
	_, unrecorded := e.destination(ctx, true)
	if unrecorded == nil {
		check.Files, unrecorded = e.checkPaths(files)
	}
	if unrecorded == nil {
		dirs, unrecorded = e.Paths([]string{"."})
	}
	if unrecorded != nil {
		result, err := process.Run(args, e.opts.Dir, streams)
		return Ran{ExitCode: result.ExitCode, Unrecorded: unrecorded}, err
	}
	if dirs[0] != "." {
		check.Command.Dir = dirs[0]
	}
	return e.runCheck(ctx, check, streams)
}

func (e *Engine) runCheck(ctx context.Context, check Check, streams process.Streams) (Ran, error) {
	command := &check.Command
	args := command.Args
	if args == nil {
		args = []string{"sh", "-c", command.Line}
		if runtime.GOOS == "windows" {
			args[0] = "bash" // the agents' shell there, which Git for Windows brings
		}
	}
	check.Before = e.Snapshot(ctx, e.Code, check.Files...)
	started := time.Now()
	command.Started = e.Now()
	result, err := process.Run(args, filepath.Join(e.Store.Root(), command.Dir), streams)
	if err != nil {
		return Ran{ExitCode: result.ExitCode}, fmt.Errorf("%w; nothing was recorded", err)
	}
	command.DurationMS, command.Output = time.Since(started).Milliseconds(), result.Tail
	line := shell.Recognise(command.Line, e.Config().Checks)
	verdict.JudgeWhole(verdict.Run{
		Line: line, Exit: &result.ExitCode, Output: result.Tail,
		Project: os.DirFS(e.Store.Root()), Redact: e.Redact,
		Folder: func(inner shell.Check) (string, bool) {
			return strings.TrimPrefix(path.Join("/", command.Dir, inner.Dir), "/"), true
		},
	}, command)
	for _, inner := range line.Checks {
		if e.Code.TestsOtherCode(inner, filepath.Join(e.Store.Root(), command.Dir)) {
			check.Before, command.Coverage = nil, nil
		}
	}
	ran := Ran{ExitCode: result.ExitCode}
	if event, err := e.recordCheck(ctx, check); err != nil {
		ran.Unrecorded = err
	} else {
		ran.Event = event
	}
	return ran, nil
}
