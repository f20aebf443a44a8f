package setup

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/sys/git"
)

// Worktrees returns the root of each worktree that exists, repo's own first.
func Worktrees(ctx context.Context, repo *git.Repo) ([]string, error) {
	list, err := repo.Output(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	roots := []string{repo.Root}
	for line := range strings.Lines(list) {
		root, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree ")
		if !ok || sameFile(root, repo.Root) {
			continue
		}
		if other := git.At(filepath.Clean(root)); other != nil && sameFile(other.CommonDir, repo.CommonDir) {
			roots = append(roots, other.Root)
		}
	}
	return roots, nil
}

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
