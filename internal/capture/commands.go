package capture

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/evidence/verdict"
	"github.com/stateport/stateport/timeline"
)

// ran gives an event for each check of a line in a transcript, or else one for the
// line. What was given to Stateport itself has left its own record. A check that the
// user refused is only a line, so that the last real result still stands.
func (c converter) ran(fact agent.Fact) []*timeline.Event {
	command, text := fact.Command, c.trim(fact.Command.Line, commandSize)
	line := shell.Recognise(command.Line, c.Config().Checks)
	own := strings.HasPrefix(text, agent.Program+" ") || slices.ContainsFunc(line.Checks, func(check shell.Check) bool { return check.ViaRun })
	event := func(run timeline.Command) *timeline.Event {
		if run.Failing() && command.Output != agent.Omitted {
			run.Output = c.trim(verdict.Plain(command.Output), commandSize)
		} else if timeline.OpensPullRequest(run.Line) && command.Output != agent.Omitted { // its address is the last line
			output := strings.TrimSpace(verdict.Plain(command.Output))
			run.Output = c.trim(output[strings.LastIndexByte(output, '\n')+1:], commandSize)
		}
		return &timeline.Event{Type: timeline.Ran, Text: text, Claim: timeline.Inferred, Command: &run}
	}
	var events []*timeline.Event
	if line.Checks != nil && !command.Refused {
		// A hook saw the start of a command that ended in the background.
		start, seen := c.commandStarts().Load(c.startKey(c.host, fact.Key, command.Line))
		if seen && command.OutputFile != "" {
			command.Output = cmp.Or(endOfFile(command.OutputFile), command.Output)
		}
		for _, result := range c.judge(line, command) {
			if result.Check.ViaRun {
				continue
			}
			run := result.Command
			run.Line, run.Check = c.trim(run.Line, engine.MaxText), true
			events = append(events, event(run))
			if seen && command.Exit != nil {
				confirm(events[len(events)-1], result.Check, start)
			}
		}
	}
	// A line may fail in a part that is no check. A search that ends it fails merely by finding nothing.
	failedElsewhere := command.Exit != nil && *command.Exit != 0 && !line.EndsWithSearch &&
		!slices.ContainsFunc(events, func(check *timeline.Event) bool { return check.Command.Failing() })
	if events != nil && !failedElsewhere || own || text == "" {
		return events
	}
	run := timeline.Command{Line: text, Outcome: timeline.OutcomeUnknown, ExitCode: command.Exit, Refused: command.Refused}
	if command.Exit != nil && *command.Exit == 0 {
		run.Outcome = timeline.OutcomePassed
	} else if command.Exit != nil {
		run.Outcome = timeline.OutcomeFailed
	}
	run.Dir, _ = c.folder(command.Dir)
	return append(events, event(run))
}

// confirm makes evidence of a result in a transcript, whose start a hook saw.
func confirm(event *timeline.Event, check shell.Check, start commandStart) {
	event.Claim, event.Text, event.Command.Started = timeline.Confirmed, event.Command.Line, start.At
	event.Type = engine.CheckType(event.Command.Outcome)
	if !check.Inexact && !check.EditsBefore && !check.EditsAfter {
		event.Snapshot = start.Snapshot
	}
}

// judge returns what a command shows about those of its checks that test this worktree.
func (c converter) judge(line shell.Line, command agent.Command) []verdict.Result {
	root := c.Store.Root()
	return verdict.Judge(verdict.Run{
		Line: line, Exit: command.Exit, Output: command.Output, Project: os.DirFS(root), Redact: c.Redact,
		Folder: func(check shell.Check) (string, bool) {
			dir, inside := c.folder(check.Folder(command.Dir, userHome()))
			// The transcript may know the project by another name, so go on from the folder that was found.
			check.Dir = dir
			return dir, inside && !c.Code.TestsOtherCode(check, root)
		},
	})
}

// endOfFile returns the last of what a command wrote to a file, or "" if that cannot be read.
func endOfFile(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	end, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-agent.OutputSize), agent.OutputSize))
	if err != nil {
		return ""
	}
	return string(end) + "\n" // an empty file is output too
}
