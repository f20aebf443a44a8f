package cli

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
)

type contextCommand struct {
	Names []string `arg:"" optional:"" name:"id|path" help:"A task or any other id, a file, FILE:LINE or a folder. Without one, the best task."`
}

func (c *contextCommand) Run(s *session) error {
	return s.answer(func(e *engine.Engine) (project.Answer, error) { return project.Context(s.ctx, e, c.Names) })
}
