package snapshot

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// Export writes a git pack of the stored objects that the trees have and the known trees lack, or nothing
// if there are none. Expired snapshots are passed over. Unless content is set, the pack has no blobs.
func (w *Worktree) Export(ctx context.Context, pack io.Writer, trees, known []string, content bool) error {
	if w.repo == nil || len(trees) == 0 || w.storedObjects() == nil {
		return nil
	}
	stored := w.onStoredObjects()
	input, filter := strings.Join(trees, "\n")+"\n", "--no-filter"
	if len(known) > 0 {
		input += "^" + strings.Join(known, "\n^") + "\n"
	}
	if !content {
		filter = "--filter=blob:none"
	}
	objects, err := stored.Feed(ctx, input, "rev-list", "--objects", filter, "--missing=allow-any", "--ignore-missing", "--stdin")
	if err != nil || objects == "" {
		return err
	}
	args := slices.Concat(git.LittleMemory, []string{"pack-objects", "--stdout", "--quiet", "--delta-base-offset"})
	return stored.Stream(ctx, strings.NewReader(objects+"\n"), pack, args...)
}

// Import stores the objects of a pack that [Worktree.Export] made.
func (w *Worktree) Import(ctx context.Context, pack []byte) error {
	if w.repo == nil {
		return nil
	}
	lock, err := w.lockToAdd(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	defer w.store.BackUp(port.Objects)
	return w.onStoredObjects().Stream(ctx, bytes.NewReader(pack), nil, "unpack-objects", "-q")
}
