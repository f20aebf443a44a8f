package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/page/replay"
	"github.com/stateport/stateport/internal/page/rooms"
)

type endCommand struct {
	Changed  []string `placeholder:"TEXT" help:"What changed."`
	Decision []string `placeholder:"TEXT" help:"What was decided."`
	Next     string   `placeholder:"TEXT" help:"What to do next. Needed unless a next mark says so, or --done."`
	Done     bool     `help:"The work is finished, and needs no next step."`
}

func (c *endCommand) Run(s *session) error {
	if c.Done && c.Next != "" {
		return usagef("finished work has no next step; give --done or --next, not both")
	}
	e, err := s.engine()
	if err != nil {
		return err
	}
	answers := engine.Answers{Changed: c.Changed, Decisions: c.Decision, Next: c.Next, Done: c.Done}
	if c.Next == "-" {
		if answers.Next, err = s.text([]string{c.Next}); err != nil {
			return err
		}
	}
	if s.interactive() && !s.JSON && c.Next == "" {
		if err := s.askAnswers(e, &answers); err != nil {
			return err
		}
	}
	portID, err := e.End(s.ctx, answers)
	if err != nil {
		return err
	}
	rendered, err := rooms.WriteEnded(s.ctx, e, portID)
	if err != nil {
		return fmt.Errorf("%w; finish it with: stateport room %s", err, portID)
	}
	return s.reportRoom(rendered, func() {
		s.printf("Ended %s", rendered.PortID)
		s.sayf("Replay Room: %s", shown(filepath.Join(rendered.Dir, replay.FileName)))
		if answers.Done {
			s.sayf("The work is finished. Later capsules keep its decisions and failures.")
		} else {
			s.sayf("Hand off with: stateport capsule --for %s", strings.Join(capsule.Targets()[1:], "|"))
		}
	})
}

// askAnswers asks the questions that no flag has answered.
func (s *session) askAnswers(e *engine.Engine, answers *engine.Answers) error {
	offered, err := e.Suggest(s.ctx)
	if err != nil {
		return err
	}
	ask := s.interviewer()
	if answers.Changed == nil {
		if answers.Changed, err = ask.answer("What changed?", offered.Changed, false); err != nil {
			return err
		}
	}
	if answers.Decisions == nil {
		if answers.Decisions, err = ask.answer("What was decided?", offered.Decisions, false); err != nil {
			return err
		}
	}
	if answers.Done {
		return nil
	}
	var next []string
	if offered.Next != "" {
		next = []string{offered.Next}
	}
	if next, err = ask.answer("What should happen next?", next, true); err != nil {
		return err
	}
	if answers.Done = strings.EqualFold(strings.Trim(next[0], `".`), "done"); !answers.Done {
		answers.Next = next[0]
	}
	return nil
}
