package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/stateport/stateport/internal/carry"
	"github.com/stateport/stateport/internal/page/rooms"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

type pullCommand struct {
	From     string `arg:"" optional:"" name:"remote|file" help:"A git remote, or a file that push wrote; by default the branch's remote, else origin."`
	Worktree string `placeholder:"DIR" help:"Put the code in a new worktree there, and leave this one as it is."`
	Unsigned bool   `help:"Also take a push in the first format, which does not prove who wrote it."`
}

func (c *pullCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	key, err := carry.LoadKey(s.Getenv)
	if err != nil {
		return advisePull(err)
	}
	pulled, failure := carry.Pull(s.ctx, e, key, carry.PullRequest{Dir: cmp.Or(s.Dir, "."), From: c.From, Worktree: c.Worktree, Unsigned: c.Unsigned})
	if pulled == nil {
		return advisePull(failure)
	}
	failure = cmp.Or(advisePull(failure), s.result(pulled, func() { s.printPulled(pulled) }))
	for _, id := range pulled.Ended {
		s.sayf("Port %s was ended on your other machine, and so is ended here.", id)
	}
	if code := pulled.Code; code != nil && code.Outcome == carry.Restored {
		s.sayLeftBehind(&code.CodeSummary)
		if len(code.Removed) > 0 {
			s.sayf("Removed %s, as on %s. To take the pull back: stateport undo", prose.List(code.Removed, 20), term.Line(code.Machine))
		}
		if len(code.Submodules) > 0 {
			s.sayf("The submodule commit has changed for %s. To check it out: git submodule update", prose.List(code.Submodules, 20))
		}
	} else if code != nil && code.Reason != "" {
		s.sayf("The code from %s was not restored: %s.", term.Line(code.Machine), term.Line(code.Reason))
		if code.Outcome == carry.Refused {
			s.sayf("To have it beside yours, pull again with --worktree DIR.")
		}
	}
	if forgotten := pulled.Forgotten; forgotten != nil {
		s.sayf("Erased %s that you had forgotten on another machine. If this one has pushed the text, its next push removes it.", prose.Count(forgotten.Copies+1, "event"))
		edits, err := rooms.Forget(s.ctx, e, forgotten.Earliest)
		failure = cmp.Or(failure, err, s.sayWhereTextRemains(forgotten, refusedPaths(edits)))
	}
	return failure
}

func advisePull(err error) error {
	switch {
	case errors.Is(err, carry.ErrNoKey), errors.Is(err, carry.ErrWrongKey):
		return fmt.Errorf("%w; %s", err, howToCopyKey)
	case errors.Is(err, carry.ErrNothingThere):
		return fmt.Errorf("%w; run `stateport push` on your other machine", err)
	case errors.Is(err, carry.ErrUnsigned):
		return fmt.Errorf("%w\nUpgrade Stateport on your other machine, and push again. If you are sure that the push is yours, pull with --unsigned", err)
	case errors.Is(err, carry.ErrDamaged):
		return fmt.Errorf("%w, and nothing was taken from it\nPush again on your other machine. On a remote, a damaged ref can be removed with: git push REMOTE --delete REF", err)
	case errors.Is(err, carry.ErrTransport), errors.Is(err, carry.ErrNoRemote):
		return fmt.Errorf("%w\nA file serves in place of a remote: stateport push FILE there, and stateport pull FILE here", err)
	}
	return err
}

func (s *session) printPulled(pulled *carry.Pulled) {
	code := pulled.Code
	if pulled.Ports == 0 && pulled.Forgotten == nil && (code == nil || code.Outcome == carry.Unchanged) {
		s.printf("Nothing new to pull from %s", shown(pulled.From))
		return
	}
	s.printf("Pulled from %s", shown(pulled.From))
	s.printf("  Record: %s", describeRecord(pulled.Events, pulled.Ports))
	if code != nil && code.Outcome == carry.Restored {
		s.printf("  Code:   %s, from %s, restored in %s", describeCode(&code.CodeSummary), term.Line(code.Machine), term.Line(code.Worktree))
	}
	for _, work := range pulled.Elsewhere {
		s.printf("  Open in another worktree on %s, on %s: %s (stateport capsule %s)",
			term.Line(work.Machine), term.Line(cmp.Or(work.Branch, "no branch")), term.Line(work.Title), term.Line(work.PortID))
	}
	if pulled.Latest != "" { // an agent that runs pull has had its briefing already
		s.printf("  Where the work stood: stateport capsule %s", term.Line(pulled.Latest))
	}
}
