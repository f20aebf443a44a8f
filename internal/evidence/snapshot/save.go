package snapshot

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// WorkingCopy is the files of a worktree, read into a tree.
type WorkingCopy struct {
	// Tree is empty if the working copy could not be read.
	Tree   string
	Status git.Status
	// Unstored lists the paths whose content a stored tree only fingerprints.
	Unstored []string
	// Trees reads this tree, the stored snapshots and the repository's commits.
	Trees *Trees

	scanner scanner
	diff    *indexDiff
}

// Snapshot stores the working copy as it is, with the object ids of the given
// paths. It returns nil without git. On an error the snapshot, if any, has no tree.
func (w *Worktree) Snapshot(ctx context.Context, paths ...string) (*timeline.Snapshot, error) {
	taken, err := w.Save(ctx)
	if taken == nil {
		return nil, err
	}
	snapshot := &timeline.Snapshot{Tree: taken.Tree, Head: taken.Status.Head, Branch: taken.Status.Branch, Unstored: taken.Unstored}
	if err == nil {
		snapshot.Blobs, err = taken.Trees.Blobs(ctx, taken.Tree, paths)
	}
	return snapshot, err
}

// RefuseHome fails if the worktree is the home folder and the user has not allowed that.
func (w *Worktree) RefuseHome(ctx context.Context) error {
	home, _ := os.UserHomeDir() // "" is no folder
	homeInfo, homeErr := os.Stat(home)
	rootInfo, rootErr := os.Stat(w.repo.Root)
	if homeErr != nil || rootErr != nil || !os.SameFile(homeInfo, rootInfo) || isEnabled(ctx, w.repo, "stateport.snapshotHome") {
		return nil
	}
	return errors.New("this repository is your home folder, which is not copied into snapshots; " +
		"run `git init` in the project's own folder, or allow it with `git config stateport.snapshotHome true`")
}

// ReadOnce makes the Worktree keep its first reading of the files, for a request that
// changes none and is over in a moment. In a large repository, git's status is most of a request.
func (w *Worktree) ReadOnce() { w.once = &reading{} }

// reading is what [Worktree.ReadOnce] keeps.
type reading struct {
	sync.Mutex
	diff  *indexDiff
	saved atomic.Pointer[WorkingCopy]
}

// begin compares the working copy with the index. The WorkingCopy has no tree yet.
func (w *Worktree) begin(ctx context.Context) (*WorkingCopy, error) {
	if err := w.RefuseHome(ctx); err != nil {
		return nil, err
	}
	s, kept := w.scanner(), cmp.Or(w.once, &reading{})
	kept.Lock()
	defer kept.Unlock()
	if kept.diff == nil {
		var err error
		if kept.diff, err = s.diffIndex(ctx); err != nil {
			return nil, err
		}
	}
	return &WorkingCopy{Status: kept.diff.status, Trees: w.Trees(), scanner: s, diff: kept.diff}, nil
}

// Read reads the working copy and stores nothing. It returns nil
// without git, and on an error may still return a WorkingCopy without a tree.
func (w *Worktree) Read(ctx context.Context) (*WorkingCopy, error) {
	if w.repo == nil {
		return nil, nil
	}
	c, err := w.begin(ctx)
	if err != nil {
		return nil, err
	}
	if c.Tree = c.scanner.knownTree(c.diff); c.Tree != "" {
		return c, nil
	}
	c.scanner.last().Allowances = nil
	changed, err := c.scanner.hashChanged(ctx, c.diff, "")
	if err != nil {
		return c, err
	}
	c.Trees.held = map[string][]byte{}
	c.Tree = hexID(c.scanner.writeTrees(c.diff, changed, func(id string, object []byte) { c.Trees.held[id] = object }))
	return c, nil
}

// Save is [Worktree.Read] that keeps the tree in the store.
func (w *Worktree) Save(ctx context.Context) (*WorkingCopy, error) {
	if w.repo == nil {
		return nil, nil
	}
	if w.once != nil && w.once.saved.Load() != nil {
		return w.once.saved.Load(), nil
	}
	lock, err := w.lockToAdd(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()

	c, err := w.begin(ctx)
	if err != nil {
		return nil, err
	}
	if c.Tree = c.scanner.knownTree(c.diff); c.Tree == "" {
		err = w.storeTree(ctx, c)
	}
	if w.once != nil && err == nil {
		w.once.saved.Store(c)
	}
	return c, err
}

// storeTree writes the objects of a working copy, and fills in its Tree and Unstored.
func (w *Worktree) storeTree(ctx context.Context, c *WorkingCopy) error {
	s, last, objects := c.scanner, c.scanner.last(), w.store.Path(port.Objects)
	if last.Allowances == nil {
		last.Allowances = allowances{}
	}
	changed, err := s.hashChanged(ctx, c.diff, objects)
	if err != nil {
		return err
	}
	writer := &objectWriter{dir: objects}
	tree := s.writeTrees(c.diff, changed, writer.write)
	if writer.err != nil {
		return writer.err
	}
	c.Tree, c.Unstored = hexID(tree), changed.unstored
	w.logTaken(c.Tree, writer.bytes+last.bytesAdded(changed.stored))
	if changed.stored == nil { // git had no part in it
		w.store.BackUpAdded(port.Objects, writer.written)
		return nil
	}
	last.Tree, last.Code, last.Stored = c.Tree, codeDigest(c.diff, c.diff.files), changed.stored
	if changed.unstored != nil || codeDigest(c.diff, s.readChanged(c.diff.changes)) != last.Code { // a file changed while git read it
		last.Code = ""
	}
	last.save(w.lastSnapshotPath())
	w.store.BackUp(port.Objects)
	return nil
}

// lockToAdd makes the store's object folder if need be, and keeps upkeep out of it until the lock
// is closed: an object that is found there is not written again, so none may be removed meanwhile.
func (w *Worktree) lockToAdd(ctx context.Context) (*flock.Flock, error) {
	if err := w.store.Claim(); err != nil {
		return nil, err
	}
	objects := w.store.Path(port.Objects)
	if !w.store.Trusts(port.Objects) {
		return nil, errors.New("git tracks files in " + objects + ", or cannot say; remove them with `git rm -r --cached`")
	}
	isNew := !exists(objects)
	if _, err := w.store.Folder(port.Objects, "info"); err != nil {
		return nil, err
	}
	if isNew {
		w.noteUpkeep(time.Now()) // a new store has nothing to tidy
	}
	lock := w.objectsLock()
	_, err := lock.TryRLockContext(ctx, 5*time.Millisecond)
	return lock, err
}

func (w *Worktree) objectsLock() *flock.Flock { return flock.New(w.infoPath("lock")) }
