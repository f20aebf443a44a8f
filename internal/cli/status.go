package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/doctor"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
)

type statusCommand struct {
	Everywhere bool `help:"List the open work of all your projects, with what needs you first."`
}

func (c *statusCommand) Run(s *session) error {
	if c.Everywhere {
		return s.statusEverywhere()
	}
	e, err := s.quickEngine()
	if err != nil {
		return err
	}
	return s.status(e)
}

func (s *session) statusEverywhere() error {
	return s.answerEverywhere(func(w project.Everywhere) (project.Answer, error) { return w.Status(s.ctx) })
}

func (s *session) status(e *engine.Engine) error {
	s.warnOfMissingSetup(e)
	summary, err := project.Status(s.ctx, e)
	if err != nil {
		return err
	}
	s.noteProject(e, summary)
	return s.print(summary)
}

// noteProject lists a project that has a store, and says what would keep its status from being the whole story.
func (s *session) noteProject(e *engine.Engine, summary *project.Summary) {
	if s.Store != "" {
		return
	}
	if projects.IsLeftOut(e.Repo) {
		e.Warn("%v", errLeftOut)
		return
	}
	s.user().Note(e.Store)
	if summary.PortID == "" && !s.JSON {
		if advice := s.importAdvice(e); advice != "" {
			s.sayf("%s\n", advice)
		}
	}
}

// importAdvice points to the recent conversations of a project that has recorded nothing, or is empty.
func (s *session) importAdvice(e *engine.Engine) string {
	const recentDays = 30
	search := s.transcriptSearch(e)
	search.Since = s.Now().AddDate(0, 0, -recentDays)
	found := capture.Discover(search)
	if len(found) == 0 || s.user().HoldsHome(e.Store.Root()) {
		return ""
	}
	last := found[len(found)-1]
	return fmt.Sprintf("%s last worked here %s. To bring in %s and go on from there: stateport import",
		last.Host.Title(), prose.Ago(last.Written, s.Now()), prose.Count(len(found), "recent conversation"))
}

// explain words an error. Where nothing is recorded, the way on depends on what the user has done so far.
func (s *session) explain(err error) string {
	if !errors.Is(err, engine.ErrNoStore) && !errors.Is(err, engine.ErrNoPort) || s.Store != "" {
		return wording().Explain(err)
	}
	e, failure := engine.Open(s.options())
	if failure != nil {
		return wording().Explain(err)
	}
	if projects.IsLeftOut(e.Repo) {
		return errLeftOut.Error()
	}
	hasStore, everywhere, connect := e.Store.Exists(), s.user().RecordsEverywhere(), ""
	if !hasStore && !everywhere {
		connect = "To record your agents from now on: stateport setup --everywhere"
	}
	switch advice := s.importAdvice(e); {
	case advice != "":
		return layout.Join("\n", err.Error(), advice, connect)
	case !hasStore && everywhere && s.user().Covers(e.Repo):
		return err.Error() + "; an agent is recorded here from its first prompt\nTo record by hand, " + howToBegin
	case !hasStore && e.Repo == nil && e.Author == "" && s.user().List() != nil:
		return err.Error() + "; this folder is in no repository\nTo see the work in all your projects: stateport status --everywhere"
	}
	return layout.Join("\n", wording().Explain(err), connect)
}

// warnOfMissingSetup speaks up in a linked worktree where an agent that records elsewhere does not.
func (s *session) warnOfMissingSetup(e *engine.Engine) {
	repo := e.Repo
	if repo == nil || repo.Worktree() == "" {
		return
	}
	if hosts, silent := doctor.HostsLacking(s.machine().Gaps(s.ctx, repo.Root), repo.Root); silent != nil {
		e.Warn("setup has not reached this worktree, so nothing is recorded here for %s; run: stateport setup %s", prose.List(silent, 5), strings.Join(hosts, " "))
	}
}
