package cli

import "github.com/stateport/stateport/internal/project"

type boardCommand struct {
	Dirs []string `arg:"" optional:"" name:"dir" help:"A folder that holds projects. Without one, this folder."`
}

func (c *boardCommand) Run(s *session) error {
	board, err := s.board(c.Dirs)
	if err != nil {
		return err
	}
	return s.print(board)
}

func (s *session) board(dirs []string) (*project.Overview, error) {
	if s.Store != "" || s.Port != "" {
		return nil, errOwnStores
	}
	if dirs != nil {
		return project.Board(s.ctx, s.options(), dirs)
	}
	board, err := project.Board(s.ctx, s.options(), []string{"."})
	if err == nil && len(board.Items) == 1 && !s.JSON {
		s.sayf("There is one project here. For more, name the folder that holds them, such as ..")
	}
	return board, err
}
