package cli

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/records"
)

type setCommand struct {
	ID   string  `arg:"" help:"A record or a port to change, or a mark or a check to retire. A list is replaced whole, and \"\" clears a field."`
	Text *string `placeholder:"TEXT" help:"What it says, or a port's title; - reads that from standard input."`
	records.Values
	ParentPort *string `name:"parent" placeholder:"PORT" help:"The port that this port continues; \"\" parts it from its thread."`
	Commit     bool    `help:"With --status done, also commit what is staged, naming the task."`
	Confirm    bool    `help:"Record that it still holds as it stands."`
}

func (c *setCommand) Run(s *session) error {
	values := c.Values
	values.Parent, values.Commit, values.Confirm = c.ParentPort, c.Commit, c.Confirm
	if c.Text != nil {
		text, err := s.text([]string{*c.Text})
		if err != nil {
			return err
		}
		values.Text = &text
	}
	return s.answer(func(e *engine.Engine) (project.Answer, error) {
		outcome, err := records.Set(s.ctx, e, c.ID, values)
		if err != nil {
			return nil, err
		}
		return project.Report(e, outcome)
	})
}
