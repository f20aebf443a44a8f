package snapshot

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// maxExport bounds one pack. Past it only the trees travel, which still show which files changed.
const maxExport = 64 << 20

// Export returns a git pack of what the store keeps for those snapshots and not
// for the known ones, or nil if that is nothing. Expired snapshots are passed over.
func (w *Worktree) Export(ctx context.Context, trees, known []string) ([]byte, error) {
	if w.repo == nil || len(trees) == 0 || w.storedObjects() == nil {
		return nil, nil
	}
	stored := w.repo.With("GIT_OBJECT_DIRECTORY=" + w.store.Path(port.Objects))
	input := strings.Join(trees, "\n") + "\n"
	if len(known) > 0 {
		input += "^" + strings.Join(known, "\n^") + "\n"
	}
	for _, filter := range []string{"--no-filter", "--filter=blob:none"} {
		objects, err := stored.Feed(ctx, input, "rev-list", "--objects", filter, "--missing=allow-any", "--ignore-missing", "--stdin")
		if err != nil || objects == "" {
			return nil, err
		}
		pack, err := stored.Binary(ctx, maxExport, objects+"\n", "pack-objects", "--stdout", "--quiet", "--delta-base-offset")
		if !errors.Is(err, git.ErrTooLarge) {
			return pack, err
		}
	}
	return nil, errors.New("the snapshots are over the limit of 64 MiB")
}

// Import stores the objects of a pack that [Worktree.Export] made.
func (w *Worktree) Import(ctx context.Context, pack []byte) error {
	if w.repo == nil {
		return nil
	}
	objects, err := w.claimObjects()
	if err != nil {
		return err
	}
	lock := w.objectsLock() // as for a new snapshot
	if _, err := lock.TryRLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	defer w.store.BackUp(port.Objects)
	_, err = w.repo.With("GIT_OBJECT_DIRECTORY="+objects).Feed(ctx, string(pack), "unpack-objects", "-q")
	return err
}
