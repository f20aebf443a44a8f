package evidence

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// WorktreeDir returns the top folder of the worktree that a port was opened in, or "" if there is none such here.
func (c *Code) WorktreeDir(p *timeline.Port) string {
	if c.repo == nil || p.Worktree == c.repo.Worktree() {
		return c.store.Root()
	}
	if repo := c.repo.Sibling(p.Worktree); repo != nil {
		return repo.Root
	}
	return ""
}

// TestsOtherCode reports whether a check in a line that started in cwd ran in, or
// was aimed at, another worktree or another project.
func (c *Code) TestsOtherCode(check shell.Check, cwd string) bool {
	home, _ := os.UserHomeDir() // without one, "~" leads outside the project
	folders, others := check.Targets(cwd, home)
	folders = append(folders, check.Folder(cwd, home))
	for i, path := range slices.Concat(folders, others) {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue // a check that is aimed at nothing fails by itself
		}
		inside, err := filepath.Rel(c.store.Root(), resolved)
		outside := err != nil || !filepath.IsLocal(inside)
		holder := git.Discover(resolved)
		otherWorktree := holder != nil && c.repo != nil && holder.Root != c.repo.Root && holder.CommonDir == c.repo.CommonDir
		// An argument outside any repository is more likely a report or a setting than code.
		if otherWorktree || outside && (i < len(folders) || holder != nil) {
			return true
		}
	}
	return false
}
