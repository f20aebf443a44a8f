package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/timeline"
)

// bringSharedPorts gives a new worktree the shared ports that its work descends from. They are
// usually committed after the code that they tell of, so the worktree's own commit lacks them.
func (e *Engine) bringSharedPorts(ctx context.Context, lineage []*timeline.Port, there *Engine) error {
	for _, p := range lineage {
		target := there.Store.SharedPath(p.ID)
		if _, err := os.Lstat(target); err == nil || !p.Shared {
			continue
		}
		content, err := os.ReadFile(e.Store.SharedPath(p.ID))
		if err != nil {
			continue // it lies among the store's own ports, which every worktree sees
		}
		folder := filepath.Dir(target)
		if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is not a folder", folder)
		}
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		if err := atomicfile.Write(target, 0o644, content); err != nil {
			return err
		}
		// Git would refuse to merge the commit that adds it over an untracked file.
		_, _ = there.Repo.Output(ctx, "add", "--", target)
	}
	return nil
}
