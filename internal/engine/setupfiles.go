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
)

// withoutSetup drops the uncommitted files in which nothing has changed but what
// setup wrote. They are no part of the work, and may stay uncommitted for good.
func (e *Engine) withoutSetup(ctx context.Context, changes []capsule.FileChange) []capsule.FileChange {
	for _, host := range hosts.With[agent.Installer]() {
		for _, file := range host.Ability.Registration(agent.Place{Scope: agent.LocalScope, Getenv: os.Getenv}).Files {
			changes = slices.DeleteFunc(changes, func(change capsule.FileChange) bool {
				return change.Path == filepath.ToSlash(file.Path) && e.onlySetupChanged(ctx, file)
			})
		}
	}
	return changes
}

func (e *Engine) onlySetupChanged(ctx context.Context, file agent.SettingsFile) bool {
	const largest = 1 << 20
	path := filepath.Join(e.repo.Root, file.Path)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	content, _ := os.ReadFile(path) // what cannot be read holds nothing of ours
	rest, err := file.Part.Remove(content)
	if err != nil || len(rest) == len(content) {
		return false
	}
	committed, _ := e.repo.Output(ctx, "cat-file", "blob", "HEAD:"+filepath.ToSlash(file.Path)) // it may be new
	return strings.TrimSpace(string(rest)) == strings.TrimSpace(committed)
}
