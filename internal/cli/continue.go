package cli

import (
	"cmp"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/page/rooms"
)

type continueCommand struct {
	capsuleFlags
	Start    bool   `help:"Take the work up: in an agent's own conversation, or else in a child port, ending the active one first."`
	Worktree string `placeholder:"DIR" help:"Make a git worktree with that event's code, and open the child port there."`
	Launch   bool   `help:"Start the --for agent, or the one that last worked on PORT, with the capsule, in the active port or else a new child."`
	Pick     bool   `help:"Choose a thread of any project, and an agent, on the terminal, and launch it."`
}

func (c *continueCommand) Run(s *session) error {
	if c.Pick {
		if err := c.pick(s); err != nil {
			return err
		}
	}
	if c.Launch && c.Port != "" && c.For == capsule.Targets()[0] {
		last, err := lastAgent(s, c.Port)
		if err != nil {
			return err
		}
		c.For = cmp.Or(last, c.For)
	}
	req, err := c.request()
	if err != nil {
		return err
	}
	var agent *launcher
	if c.Launch {
		if agent, err = findLauncher(c.For); err != nil {
			return err
		}
	}
	e, err := s.engine()
	if err != nil {
		return err
	}
	next, err := c.goOn(s, e, req)
	if err != nil {
		return err
	}
	if next.Ended != "" {
		if _, err := rooms.WriteEnded(s.ctx, e, next.Ended); err != nil {
			e.Warn("%v", err)
		}
	}
	gap := ""
	if !c.Launch || s.JSON {
		if err := s.printCapsule(next); err != nil {
			return err
		}
		gap = "\n"
	}
	switch {
	case c.Worktree != "":
		s.sayf("%sStarted %s in %s", gap, next.Port.ID, shown(next.Dir))
	case next.TakenUp:
		s.sayf("%sThis conversation now goes on with that work, in port %s", gap, next.Port.ID)
	case next.Port != nil:
		s.sayf("%sStarted %s", gap, next.Port.ID)
	case !c.Launch && !s.JSON:
		s.sayf("\nThis is a preview. To go on from here, add --for AGENT --launch to start an agent on it, --start to open a port yourself, or --worktree DIR to get that moment's code as well.")
	}
	if c.Launch {
		return agent.run(s, e.Store, next)
	}
	return nil
}

// lastAgent returns the host whose conversation last worked on a port, or "".
func lastAgent(s *session, portName string) (string, error) {
	e, err := s.engine()
	if err != nil {
		return "", err
	}
	history, err := e.Read(engine.Scope{})
	if err != nil {
		return "", err
	}
	p, err := e.Port(history, portName)
	if err != nil {
		return "", err
	}
	return p.Activity.Agent, nil
}

func (c *continueCommand) goOn(s *session, e *engine.Engine, req engine.Request) (*engine.Continuation, error) {
	switch {
	case c.Worktree != "":
		next, err := e.Continue(s.ctx, req, engine.Way{Worktree: c.Worktree})
		if err != nil {
			return nil, err
		}
		if err := s.machine().Mirror(e.Store.Root(), next.Dir); err != nil {
			s.sayf("stateport: warning: %s; in the new worktree, run: stateport setup", wording().Explain(err))
		}
		return next, nil
	case c.Start:
		return e.Continue(s.ctx, req, engine.Way{})
	case c.Launch:
		return e.Continue(s.ctx, req, engine.Way{Launch: true})
	}
	briefing, err := e.Capsule(s.ctx, req)
	return &engine.Continuation{Briefing: briefing}, err
}
