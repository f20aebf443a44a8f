package cli

import (
	"fmt"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
)

// capsuleFlags say which capsule is wanted.
type capsuleFlags struct {
	Port         string `arg:"" optional:"" help:"A port id, a prefix of one, or latest."`
	For          string `short:"f" enum:"${targets}" default:"generic" help:"The agent that will read it: ${enum}."`
	From         string `placeholder:"EVENT" help:"Rewind to this event: nothing later is in the capsule."`
	KeepFailures bool   `help:"With --from, add the failures that came later."`
	Since        string `placeholder:"EVENT" help:"Give only what came after this event."`
	Budget       *int   `placeholder:"TOKENS" help:"The most o200k tokens that it may have (default 1200)."`
}

func (f *capsuleFlags) request() (engine.Request, error) {
	req := engine.Request{
		Place:   engine.Place{Port: f.Port, From: f.From, Since: f.Since, KeepFailures: f.KeepFailures},
		Options: capsule.Options{Target: f.For},
	}
	if f.Budget != nil {
		if req.Budget = *f.Budget; req.Budget < 1 {
			return req, usagef("--budget must be a positive number of tokens")
		}
	}
	return req, nil
}

type capsuleCommand struct {
	capsuleFlags
}

func (c *capsuleCommand) Run(s *session) error {
	req, err := c.request()
	if err != nil {
		return err
	}
	e, err := s.quickEngine()
	if err != nil {
		return err
	}
	briefing, err := e.Capsule(s.ctx, req)
	if err != nil {
		return err
	}
	return s.printCapsule(&engine.Continuation{Briefing: briefing})
}

// printCapsule prints the capsule, and in JSON the port that was opened, if any.
func (s *session) printCapsule(c *engine.Continuation) error {
	if !s.JSON {
		_, err := fmt.Fprint(s.Stdout, c.Text)
		return err
	}
	result := c.Result()
	if c.Port != nil {
		result.PortID, result.Worktree = c.Port.ID, c.Dir
	}
	return s.result(result, nil)
}
