package cli

import (
	"github.com/stateport/stateport/internal/sys/process"
)

type runCommand struct {
	File    []string `placeholder:"PATH" help:"A file or folder that the check depends on. Without any it depends on all the code."`
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments."`
}

func (c *runCommand) Run(s *session) error {
	streams := process.Streams{In: s.Stdin, Out: s.Stdout, Err: s.Stderr}
	e, err := s.engine()
	if err != nil {
		s.sayf("stateport: nothing will be recorded: %s", wording().Explain(err))
		result, err := process.Run(c.Command, s.Dir, streams)
		return s.exitAs(result.ExitCode, err)
	}
	ran, err := e.Run(s.ctx, c.Command, c.File, streams)
	if ran.Unrecorded != nil {
		s.sayf("stateport: nothing was recorded: %s", wording().Explain(ran.Unrecorded))
	} else if ran.Event != nil {
		s.sayf("stateport: recorded %s (%s): %s", ran.Event.EventID, ran.Event.ID, ran.Event.Command.Outcome)
	}
	return s.exitAs(ran.ExitCode, err)
}

// exitAs ends with a command's own status, saying why if it could not start.
func (s *session) exitAs(code int, err error) error {
	if err != nil {
		s.sayf("stateport: %v", err)
	}
	return reportedError{code}
}
