package cli

import (
	"errors"
	"fmt"

	"github.com/stateport/stateport/internal/carry/undo"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

type undoCommand struct {
	Event  string `arg:"" optional:"" name:"event" help:"Go back to before the turn that has this event, over its conversation's later turns."`
	DryRun bool   `help:"Show the changes as a diff, and make none."`
	Redo   bool   `help:"Take back the last undo."`
}

func (c *undoCommand) Run(s *session) error {
	if c.Redo && c.Event != "" {
		return usagef("--redo takes back the last undo, and takes no event")
	}
	e, err := s.quickEngine()
	if err != nil {
		return err
	}
	done, err := undo.Run(s.ctx, e, undo.Request{Event: c.Event, Redo: c.Redo, DryRun: c.DryRun})
	if err != nil {
		return err
	}
	done.Turns, done.Restored, done.Removed, done.Left = orEmpty(done.Turns), orEmpty(done.Restored), orEmpty(done.Removed), orEmpty(done.Left)
	err = s.result(done, func() { c.print(s, done) })
	c.sayExceptions(s, done)
	if done.ChangedNothing() {
		return errors.New("no file of " + subjectOf(done) + " could be changed; to go back to before an earlier turn, name one of its events")
	}
	return err
}

func (c *undoCommand) print(s *session, done *undo.Result) {
	const most = 20
	did, would := "Undid", "Would undo"
	if c.Redo {
		did, would = "Redid", "Would redo"
	}
	switch {
	case done.ChangedNothing():
	case done.Subject == undo.Interrupted:
		s.printf("Took back a change that had been interrupted part-way")
	case c.DryRun:
		s.sayf("%s %s", would, subjectOf(done))
		fmt.Fprint(s.out, term.Block(done.Diff))
	default:
		s.printf("%s %s", did, subjectOf(done))
		if len(done.Restored) > 0 {
			s.printf("  Restored: %s", term.Line(prose.List(done.Restored, most)))
		}
		if len(done.Removed) > 0 {
			s.printf("  Removed:  %s", term.Line(prose.List(done.Removed, most)))
		}
		if done.SwitchedTo != "" {
			s.printf("  Now on:   %s", term.Line(done.SwitchedTo))
		}
		if !c.Redo {
			s.sayf("To have it back: stateport undo --redo")
		}
	}
}

func subjectOf(done *undo.Result) string {
	if len(done.Turns) == 0 {
		return "the last pull"
	}
	first := done.Turns[0]
	name := "the turn " + first.ID
	if first.Request != "" {
		name += `, "` + term.Line(first.Request) + `"`
	}
	if later := len(done.Turns) - 1; later > 0 {
		name += ", and " + prose.Count(later, "later turn")
	}
	return name
}

func (c *undoCommand) sayExceptions(s *session, done *undo.Result) {
	const most = 50
	for _, left := range done.Left[:min(len(done.Left), most)] {
		if left.Copy != "" {
			left.Reason += ". The other version is in " + shown(left.Copy)
		}
		s.sayf("Left %s as it is: %s.", term.Line(left.Path), left.Reason)
	}
	if len(done.Left) > most {
		s.sayf("Left %d more, which --json lists.", len(done.Left)-most)
	}
	if done.Committed {
		s.sayf("The turn committed, or moved HEAD. The commits stay, so what is taken back shows as uncommitted changes.")
	}
	if done.FormerCommit != "" {
		s.sayf("The pull moved the branch, and its commits stay. To move it back as well: git reset --soft %.12s", done.FormerCommit)
	}
}
