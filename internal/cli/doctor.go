package cli

import (
	"fmt"

	"github.com/stateport/stateport/internal/doctor"
)

type doctorCommand struct {
	Fix   bool `help:"Mend what can be mended without losing a record, and prune expired snapshots."`
	Trust bool `help:"Take as your own a store that came in a copy, an archive or a clone. Its commands can then be run again."`
}

func (c *doctorCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	if c.Trust && e.Store.Exists() {
		if err := e.Store.Trust(s.ctx); err != nil {
			return fmt.Errorf("cannot take the store as your own: %w", err)
		}
	}
	diagnosis, err := doctor.Examine(s.ctx, e, s.machine(), c.Fix)
	if err != nil {
		return err
	}
	if err := s.print(diagnosis); err != nil || diagnosis.Count(doctor.Error) == 0 {
		return err
	}
	return errReported
}
