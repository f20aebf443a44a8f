package setup

import (
	"context"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/sys/git"
)

// Gap is a worktree that lacks a host's local registration though another one
// has it, as when it was added after setup. Running setup again closes every gap.
type Gap struct {
	Host, Dir string
	// Records says that the host runs the main worktree's hooks there, so only its MCP server is missing.
	Records bool
}

// Gaps returns the gaps in all the worktrees of the repository at root.
func (m Machine) Gaps(ctx context.Context, root string) (gaps []Gap) {
	repo := git.At(root)
	if repo == nil {
		return nil
	}
	dirs, _ := Worktrees(ctx, repo) // without the list there is nothing to compare
	if len(dirs) < 2 {
		return nil
	}
	for _, host := range hostTargets() {
		whole := func(scope agent.Scope, dir string) bool { return isWhole(host, m.place(scope, dir)) }
		if !slices.ContainsFunc(dirs, func(dir string) bool { return whole(agent.LocalScope, dir) }) || m.Home != "" && whole(agent.UserScope, m.Home) {
			continue
		}
		main := repo.Home()
		records := host.Registration(m.place(agent.LocalScope, main)).HooksReachWorktrees && whole(agent.LocalScope, main)
		for _, dir := range dirs {
			if !whole(agent.LocalScope, dir) && !whole(agent.ProjectScope, dir) && !sameFile(dir, main) {
				gaps = append(gaps, Gap{Host: host.Name(), Dir: dir, Records: records})
			}
		}
	}
	return gaps
}

// laterWorktrees returns a note if the request leaves a host that will not record in a worktree added later.
func (m Machine) laterWorktrees(r Request) []string {
	needsAgain := func(target Target) bool {
		_, isHost := target.(agent.Host)
		return isHost && !target.Registration(m.place(r.Scope, r.Root)).HooksReachWorktrees
	}
	if r.Scope != agent.LocalScope || git.At(r.Root) == nil || !slices.ContainsFunc(r.Targets, needsAgain) {
		return nil
	}
	return []string{"After `git worktree add`, run this command again, so that agents record in the new worktree too."}
}
