package capture

import (
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/timeline"
)

// ran gives an event for each check of a line, or else one for the line. What
// was given to Stateport itself has left its own record. A check that the user
// refused is only a line, so that the last real result still stands.
func (c converter) ran(command agent.Command) []*timeline.Event {
	line, output := c.trim(command.Line, commandSize), c.trim(engine.WithoutColour(command.Output), commandSize)
	event := func(run timeline.Command) *timeline.Event {
		run.Output = output
		return &timeline.Event{Type: timeline.Ran, Text: line, Claim: timeline.Inferred, Command: &run}
	}
	var events []*timeline.Event
	own := strings.HasPrefix(line, agent.Program+" ")
	for _, check := range shell.Recognise(command.Line, c.Config().Checks).Checks {
		own = own || check.ViaRun
		if dir, inside := c.folder(check.Folder(command.Dir, userHome())); inside && !check.ViaRun && !command.Refused {
			run := judged(check, command.Exit)
			run.Line, run.Dir, run.Check = c.trim(run.Line, engine.MaxText), dir, true
			events = append(events, event(run))
		}
	}
	if events != nil || own || line == "" {
		return events
	}
	run := judged(shell.Check{Command: line, ProvesPass: true, ProvesFailure: true}, command.Exit)
	run.Dir, _ = c.folder(command.Dir)
	return []*timeline.Event{event(run)}
}

// judged says what a line's exit status shows about one check in it. A status
// of 0 that proves nothing is left out.
func judged(check shell.Check, exit *int) timeline.Command {
	c := timeline.Command{Line: check.Command, Outcome: timeline.OutcomeUnknown, ExitCode: exit}
	switch {
	case exit == nil:
	case *exit == 0 && check.ProvesPass:
		c.Outcome = timeline.OutcomePassed
	case *exit == 0:
		c.ExitCode = nil
	case check.ProvesFailure:
		c.Outcome = timeline.OutcomeFailed
	}
	return c
}
