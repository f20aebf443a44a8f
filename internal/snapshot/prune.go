package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// pruneGrace spares objects that a write in progress has stored and not yet recorded.
const pruneGrace = time.Hour

// Prune removes the stored objects that only snapshots from before expiry need,
// and scratch space that killed processes left. It returns the bytes freed.
func (w *Worktree) Prune(ctx context.Context, history *timeline.History, expiry, now time.Time) (freed int64, err error) {
	if w.repo == nil || w.storedObjects() == nil {
		return 0, nil
	}
	needed, err := w.neededObjects(ctx, history, expiry)
	if err != nil {
		return 0, err
	}
	leftovers, _ := filepath.Glob(w.store.Path(port.Cache, "scratch", "*")) // the pattern is sound
	for _, dir := range leftovers {
		if info, err := os.Lstat(dir); err == nil && now.Sub(info.ModTime()) > pruneGrace && w.store.Trusts(port.Cache) {
			removeAll(dir)
		}
	}
	err = filepath.WalkDir(w.store.Path(port.Objects), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		folder := filepath.Base(filepath.Dir(path))
		info, err := entry.Info()
		if err != nil || len(folder) != 2 || needed[folder+entry.Name()] || now.Sub(info.ModTime()) < pruneGrace {
			return err
		}
		freed += info.Size()
		return os.Remove(path)
	})
	if errors.Is(err, fs.ErrNotExist) { // another prune got there first
		err = nil
	}
	return freed, err
}

func (w *Worktree) neededObjects(ctx context.Context, history *timeline.History, expiry time.Time) (map[string]bool, error) {
	var trees strings.Builder
	needed := map[string]bool{"": true}
	keep := func(tree string) {
		if !needed[tree] {
			needed[tree] = true
			trees.WriteString(tree + "\n")
		}
	}
	for _, e := range history.Events() {
		if e.Shared || e.Snapshot == nil || e.CreatedAt.Before(expiry) {
			continue
		}
		keep(e.Snapshot.Tree)
		if e.Command != nil {
			keep(e.Command.TreeAfter)
		}
	}
	if trees.Len() == 0 {
		return needed, nil
	}
	listing, err := w.Trees().git.Feed(ctx, trees.String(), "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
	for id := range strings.FieldsSeq(listing) {
		needed[id] = true
	}
	return needed, err
}
