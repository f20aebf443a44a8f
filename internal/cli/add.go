package cli

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/records"
	"github.com/stateport/stateport/timeline"
)

type addCommand struct {
	Type string   `arg:"" enum:"goal,task,rule,risk,question,map" help:"One of ${enum}."`
	Text []string `arg:"" help:"What it says, or - to read that from standard input."`
	records.Values
}

func (c *addCommand) Run(s *session) error {
	text, err := s.text(c.Text)
	if err != nil {
		return err
	}
	values := c.Values
	values.Text = &text
	return s.answer(func(e *engine.Engine) (project.Answer, error) {
		outcome, err := records.Add(s.ctx, e, timeline.Type(c.Type), values)
		if err != nil {
			return nil, err
		}
		return project.Report(e, outcome)
	})
}
