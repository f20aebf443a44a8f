package cli

import (
	"strings"

	"github.com/stateport/stateport/internal/doctor"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/prose"
)

type statusCommand struct{}

func (*statusCommand) Run(s *session) error {
	return s.answer(func(e *engine.Engine) (project.Answer, error) {
		s.warnOfMissingSetup(e)
		return project.Status(s.ctx, e)
	})
}

// warnOfMissingSetup speaks up in a linked worktree where an agent that records elsewhere does not.
func (s *session) warnOfMissingSetup(e *engine.Engine) {
	repo := e.Repo()
	if repo == nil || repo.Worktree() == "" {
		return
	}
	if hosts, silent := doctor.HostsLacking(s.machine().Gaps(s.ctx, repo.Root), repo.Root); silent != nil {
		e.Warn("setup has not reached this worktree, so nothing is recorded here for %s; run: stateport setup %s", prose.List(silent, 5), strings.Join(hosts, " "))
	}
}
