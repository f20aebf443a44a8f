package cli

import "github.com/stateport/stateport/internal/project"

type doctorCommand struct {
	Fix bool `help:"Mend what can be mended without losing a record, and prune expired snapshots."`
}

func (c *doctorCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	diagnosis, err := project.Doctor(s.ctx, e, s.machine(), c.Fix)
	if err != nil {
		return err
	}
	if err := s.print(diagnosis); err != nil || diagnosis.Count(project.Error) == 0 {
		return err
	}
	return errFaultsFound
}
