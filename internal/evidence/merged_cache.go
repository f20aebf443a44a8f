package evidence

import (
	"context"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/cache/memo"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// mergeCache keeps one worktree's searches for merged work from one request to the next.
type mergeCache struct {
	// Targets gives the commit of each ref that the answers in Ports hold for.
	Targets map[string]string    `json:"targets"`
	Ports   map[string]portMerge `json:"ports"`

	save func()
}

// loadMergeCache returns the answers that still hold for those targets.
func loadMergeCache(ctx context.Context, repo *git.Repo, store *port.Store, targets []ref) *mergeCache {
	c := &mergeCache{save: func() {}}
	if store.Trusts(port.Cache) {
		shelf := memo.Shelf[mergeCache]{Store: store, Name: "merges"}
		*c, _ = shelf.Load(repo.Worktree())
		c.save = func() { _ = shelf.Save(repo.Worktree(), *c) } // it only saves time
	}
	now := map[string]string{}
	for _, target := range targets {
		now[target.name] = target.commit
	}
	before := c.Targets
	c.Targets = now
	switch {
	case len(c.Ports) == 0:
		c.Ports = map[string]portMerge{}
	case !maps.Equal(before, now):
		c.dropOutdated(ctx, repo, before)
		c.save()
	}
	return c
}

// dropOutdated forgets each merge that the targets no longer hold, and each failed
// search that their new commits could change.
func (c *mergeCache) dropOutdated(ctx context.Context, repo *git.Repo, before map[string]string) {
	undone := lackedBy(ctx, repo, c.commits(), slices.Collect(maps.Values(c.Targets))...)
	touched, known := c.touchedSince(ctx, repo, before)
	maps.DeleteFunc(c.Ports, func(_ string, m portMerge) bool {
		if m.Commit != "" {
			return undone[m.Commit]
		}
		return !known || m.Paths == nil || slices.ContainsFunc(m.Paths, func(path string) bool { return touched[path] })
	})
}

// touchedSince returns the files that the targets' new commits changed, and whether it could tell.
func (c *mergeCache) touchedSince(ctx context.Context, repo *git.Repo, before map[string]string) (touched map[string]bool, known bool) {
	const mostCommits = 1000
	touched = map[string]bool{}
	for name, commit := range c.Targets {
		if before[name] == commit {
			continue
		}
		if before[name] == "" {
			return nil, false
		}
		commits, err := repo.Log(ctx, before[name]+".."+commit, mostCommits)
		if err != nil || len(commits) == mostCommits {
			return nil, false
		}
		for _, added := range commits {
			for _, path := range added.Files {
				touched[path] = true
			}
		}
	}
	return touched, true
}

// commits returns the commit of each merge.
func (c *mergeCache) commits() (commits []string) {
	for _, m := range c.Ports {
		if m.Commit != "" {
			commits = append(commits, m.Commit)
		}
	}
	return commits
}

func (c *mergeCache) keep(portID string, m portMerge) {
	c.Ports[portID] = m
	c.save()
}
