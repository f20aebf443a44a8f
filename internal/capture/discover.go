package capture

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/sys/git"
)

// Transcript is a conversation that a host has kept.
type Transcript struct {
	Host    agent.Host
	Path    string
	Written time.Time
}

// NewTranscript returns the conversation that a host keeps under that name.
func NewTranscript(host agent.Host, path string) Transcript {
	return Transcript{host, path, agent.Written(host, path)}
}

// Discover returns the conversations of all hosts that a search asks for, oldest first.
func Discover(search agent.Search) (found []Transcript) {
	for _, host := range hosts.With[agent.Transcripts]() {
		for _, path := range slices.Compact(slices.Sorted(slices.Values(host.Ability.Discover(search)))) {
			found = append(found, NewTranscript(host.Host, path))
		}
	}
	SortByAge(found)
	return found
}

// SortByAge puts the oldest first, so that each is imported after those that it may have gone on from.
func SortByAge(all []Transcript) {
	slices.SortStableFunc(all, func(a, b Transcript) int { return a.Written.Compare(b.Written) })
}

// Worktree returns the worktree in which the conversation began, or nil if that is not known to be in a repository.
func (t Transcript) Worktree() *git.Repo {
	dir := agent.Folder(t.Host, t.Path)
	if !filepath.IsAbs(dir) {
		return nil
	}
	resolved, _ := filepath.EvalSymlinks(dir) // a folder that has gone may have lain in a repository that has not
	return git.Discover(cmp.Or(resolved, dir))
}
