package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/process"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

type verifyCommand struct {
	Port string `arg:"" optional:"" help:"A port id, a prefix of one, or latest."`
	Yes  bool   `short:"y" help:"Run them without asking."`
}

func (c *verifyCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	plan, err := e.PlanVerification(s.ctx, c.Port)
	if err != nil {
		return err
	}
	if err := c.approve(s, plan); err != nil {
		return err
	}
	// The commands' output is not the result, so all of it goes to standard error.
	checks, failed, err := plan.Run(s.ctx, process.Streams{Out: s.Stderr, Err: s.Stderr}, func(check capsule.Check) {
		s.sayf("$ %s", term.Line(check.Command))
	})
	if err != nil {
		return err
	}
	result := struct {
		Checks []capsule.Check `json:"checks"`
	}{checks}
	if err := s.result(result, func() { s.checkTable(checks) }); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%s failed", prose.Count(failed, "check"))
}

func (c *verifyCommand) approve(s *session, plan *engine.Verification) error {
	for _, skipped := range plan.Skipped {
		s.sayf("Not run, because %s: %s", term.Line(skipped.Reason), term.Line(skipped.Command))
	}
	if len(plan.Due) == 0 {
		s.sayf("There is nothing to run again.")
		return nil
	}
	heading := "Not fresh:"
	if slices.ContainsFunc(plan.Due, func(check capsule.Check) bool { return check.State == capsule.Fresh }) {
		heading = "Not seen to pass on this code and this machine:"
	}
	s.sayf("%s", heading)
	for _, check := range plan.Due {
		s.sayf("  %-8s %s", check.State, describeCheck(check))
	}
	if c.Yes {
		return nil
	}
	if !s.interactive() {
		return errors.New("nothing was run, because there is nobody to ask; add --yes to run these")
	}
	yes, err := s.interviewer().confirm("Run " + prose.Count(len(plan.Due), "check") + " again?")
	if err == nil && !yes {
		return errors.New("nothing was run")
	}
	return err
}

func describeCheck(check capsule.Check) string {
	text := check.Command
	if command := check.Event.Command; command != nil && command.Dir != "" {
		text += "  (in " + command.Dir + ")"
	}
	if machine := check.Event.Machine; machine != "" {
		text += "  (seen on " + machine + ")"
	}
	return term.Line(text)
}

func (s *session) checkTable(checks []capsule.Check) {
	colours := map[capsule.CheckState]term.Colour{capsule.Fresh: term.Green, capsule.Stale: term.Yellow, capsule.Failing: term.Red}
	var rows [][]term.Cell
	for _, check := range checks {
		rows = append(rows, []term.Cell{{Text: string(check.State), Colour: colours[check.State]}, {Text: describeCheck(check)}})
	}
	s.out.Table(rows)
}
