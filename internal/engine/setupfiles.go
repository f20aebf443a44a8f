package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/sys/git"
)

// withoutSetup drops the uncommitted files in which nothing has changed but what
// setup wrote. They are no part of the work, and may stay uncommitted for good.
func (e *Engine) withoutSetup(ctx context.Context, changes []capsule.FileChange) []capsule.FileChange {
	onlySetup := OnlySetupChanged(ctx, e.repo)
	return slices.DeleteFunc(changes, func(change capsule.FileChange) bool { return onlySetup(change.Path) })
}

// OnlySetupChanged returns a test of whether a worktree's file differs from its commit only by what setup wrote.
func OnlySetupChanged(ctx context.Context, repo *git.Repo) func(path string) bool {
	var files []agent.SettingsFile
	for _, host := range hosts.With[agent.Installer]() {
		for _, scope := range []agent.Scope{agent.LocalScope, agent.ProjectScope} {
			files = append(files, host.Ability.Registration(agent.Place{Scope: scope, Getenv: os.Getenv}).Files...)
		}
	}
	return func(path string) bool {
		return slices.ContainsFunc(files, func(file agent.SettingsFile) bool {
			return path == filepath.ToSlash(file.Path) && holdsOnlySetup(ctx, repo, file)
		})
	}
}

func holdsOnlySetup(ctx context.Context, repo *git.Repo, file agent.SettingsFile) bool {
	const largest = 1 << 20
	path := filepath.Join(repo.Root, file.Path)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	content, _ := os.ReadFile(path) // what cannot be read holds nothing of ours
	rest, err := file.Part.Remove(content)
	if err != nil || len(rest) == len(content) {
		return false
	}
	committed, _ := repo.Output(ctx, "cat-file", "blob", "HEAD:"+filepath.ToSlash(file.Path)) // it may be new
	return strings.TrimSpace(string(rest)) == strings.TrimSpace(committed)
}
