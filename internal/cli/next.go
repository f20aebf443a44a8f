package cli

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
)

type nextCommand struct {
	All  bool     `help:"Rank the tasks of every project under the folders."`
	Dirs []string `arg:"" optional:"" name:"dir" help:"With --all, a folder that holds projects. Without one, this folder."`
}

func (c *nextCommand) Run(s *session) error {
	if !c.All && c.Dirs != nil {
		return usagef(`next takes folders only with --all; to record a next step: stateport mark -t next "text"`)
	}
	if !c.All {
		return s.answer(func(e *engine.Engine) (project.Answer, error) { return project.Next(e) })
	}
	board, err := s.board(c.Dirs)
	if err != nil {
		return err
	}
	for _, row := range board.Items {
		if row.Error != "" {
			s.warn(row.Name + ": " + row.Error)
		}
	}
	return s.print(board.Next())
}
