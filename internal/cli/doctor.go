package cli

import "github.com/stateport/stateport/internal/doctor"

type doctorCommand struct {
	Fix bool `help:"Mend what can be mended without losing a record, and prune expired snapshots."`
}

func (c *doctorCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	diagnosis, err := doctor.Examine(s.ctx, e, s.machine(), c.Fix)
	if err != nil {
		return err
	}
	if err := s.print(diagnosis); err != nil || diagnosis.Count(doctor.Error) == 0 {
		return err
	}
	return errFaultsFound
}
