package verdict

import (
	"slices"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/timeline"
)

// JudgeWhole is Judge for a run that counts as one check whatever is in it, as
// those of "stateport run" do. It fills in the command, whose Line, Args and Dir are set.
func JudgeWhole(run Run, command *timeline.Command) {
	inner := Judge(run)
	hidden := command.Args != nil && shell.HidesStatus(command.Args) ||
		slices.ContainsFunc(run.Line.Checks, func(check shell.Check) bool { return !check.ProvesPass })

	command.Outcome, command.ExitCode = timeline.OutcomeUnknown, run.Exit
	switch {
	case *run.Exit != 0:
		command.Outcome = timeline.OutcomeFailed
	case slices.ContainsFunc(inner, func(r Result) bool { return r.Command.Failing() }):
		command.Outcome, command.ExitCode, command.FromOutput = timeline.OutcomeFailed, nil, true
	case slices.ContainsFunc(inner, func(r Result) bool { return r.Command.Outcome == timeline.OutcomeUnknown }):
	case !hidden:
		command.Outcome = timeline.OutcomePassed
	case len(inner) > 0 && len(inner) == len(run.Line.Checks):
		command.Outcome, command.FromOutput = timeline.OutcomePassed, true
	}
	for _, r := range inner {
		command.NoTests = command.NoTests || r.Command.NoTests && command.Outcome == timeline.OutcomeUnknown
		if command.Failures == nil {
			command.Failures = r.Command.Failures
		}
	}
	if len(run.Line.Checks) == 1 && len(inner) == 1 && (!inner[0].Check.Inexact || command.Failing()) {
		command.Coverage = inner[0].Command.Coverage
	}
	command.Variant = variant(command.Line, run.Redact)
}
