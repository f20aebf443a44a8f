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
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/sys/git"
)

// withoutSetup drops the uncommitted files in which nothing has changed but what
// setup wrote. They are no part of the work, and may stay uncommitted for good.
func (e *Engine) withoutSetup(ctx context.Context, changes []capsule.FileChange) []capsule.FileChange {
	files := SetupFilesIn(e.Repo)
	return slices.DeleteFunc(changes, func(change capsule.FileChange) bool { return files.IsOnlyChange(ctx, change.Path) })
}

// SetupFiles are the files that setup may write in a worktree.
type SetupFiles struct {
	repo   *git.Repo
	byPath map[string][]agent.SettingsFile
}

// SetupFilesIn reads no file.
func SetupFilesIn(repo *git.Repo) SetupFiles {
	files := setup.AgentsFile{}.Registration(agent.Place{}).Files
	for _, host := range hosts.With[agent.Installer]() {
		for _, scope := range []agent.Scope{agent.LocalScope, agent.ProjectScope} {
			files = append(files, host.Ability.Registration(agent.Place{Scope: scope, Getenv: os.Getenv}).Files...)
		}
	}
	s := SetupFiles{repo: repo, byPath: map[string][]agent.SettingsFile{}}
	for _, file := range files {
		path := filepath.ToSlash(file.Path)
		s.byPath[path] = append(s.byPath[path], file)
	}
	return s
}

// IsOnlyChange reports whether a file differs from its commit only by what setup wrote.
func (s SetupFiles) IsOnlyChange(ctx context.Context, path string) bool {
	return slices.ContainsFunc(s.byPath[path], func(file agent.SettingsFile) bool { return holdsOnlySetup(ctx, s.repo, file) })
}

// AddTo returns other content for a file, with what setup wrote in the worktree's. Content
// that has such a part already, or that cannot be edited, is returned as it is.
func (s SetupFiles) AddTo(path string, content []byte) []byte {
	own, _ := os.ReadFile(filepath.Join(s.repo.Root, path)) // what cannot be read holds nothing of ours
	for _, file := range s.byPath[path] {
		holdsPart := func(content []byte) bool {
			rest, err := file.Part.Remove(content)
			return err == nil && len(rest) != len(content)
		}
		if added, err := file.Part.Add(content); err == nil && holdsPart(own) && !holdsPart(content) {
			content = added
		}
	}
	return content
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
