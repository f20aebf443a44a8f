package cli

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
)

type searchCommand struct {
	Query []string `arg:"" help:"Words in any script. Letter case and accents do not matter."`
	Type  string   `short:"t" placeholder:"TYPE" help:"Only this type, such as decision, task, prompt or check."`
	filterFlags
	Limit int `placeholder:"N" help:"The most hits to give (default 20)."`

	Everywhere bool `help:"Search all your projects."`
}

func (c *searchCommand) Run(s *session) error {
	query, err := s.text(c.Query)
	if err != nil {
		return err
	}
	f := c.filter(c.Type, c.Limit)
	if c.Everywhere {
		return s.answerEverywhere(func(w project.Everywhere) (project.Answer, error) { return w.Search(query, f) })
	}
	f.Port = s.Port
	return s.answer(func(e *engine.Engine) (project.Answer, error) { return project.Search(e, query, f) })
}
