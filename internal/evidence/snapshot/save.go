package snapshot

import (
	"context"
	"errors"
	"os"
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

	scratch string
}

// Close removes the objects of a WorkingCopy that [Worktree.Read] made.
func (c *WorkingCopy) Close() {
	if c != nil && c.scratch != "" {
		removeAll(c.scratch)
	}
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

// ErrHome is the cause of a failure to read a repository that is the user's home folder.
var ErrHome = errors.New("this repository is your home folder, which is not copied into snapshots; " +
	"run `git init` in the project's own folder, or allow it with `git config stateport.snapshotHome true`")

// RefuseHome returns ErrHome if the worktree is the home folder and the user has not allowed that.
func (w *Worktree) RefuseHome(ctx context.Context) error {
	home, _ := os.UserHomeDir() // "" is no folder
	homeInfo, homeErr := os.Stat(home)
	rootInfo, rootErr := os.Stat(w.repo.Root)
	if homeErr != nil || rootErr != nil || !os.SameFile(homeInfo, rootInfo) {
		return nil
	}
	if allowed, _ := w.repo.Output(ctx, "config", "--type=bool", "stateport.snapshotHome"); allowed == "true" { // it fails if that is not set
		return nil
	}
	return ErrHome
}

// begin compares the working copy with the index. The WorkingCopy has no tree yet.
func (w *Worktree) begin(ctx context.Context) (scanner, *indexDiff, *WorkingCopy, error) {
	if err := w.RefuseHome(ctx); err != nil {
		return scanner{}, nil, nil, err
	}
	s := w.scanner()
	found, err := s.diffIndex(ctx)
	if err != nil {
		return s, nil, nil, err
	}
	return s, found, &WorkingCopy{Status: found.status, Trees: w.Trees()}, nil
}

// Read reads the working copy and stores nothing; the caller closes the WorkingCopy.
// It returns nil without git, and on an error may still return a WorkingCopy without a tree.
func (w *Worktree) Read(ctx context.Context) (*WorkingCopy, error) {
	if w.repo == nil {
		return nil, nil
	}
	s, found, seen, err := w.begin(ctx)
	if err != nil {
		return seen, err
	}
	if direct := s.planDirect(found); direct != nil {
		seen.Trees.unwritten, seen.Trees.listed = map[string][]byte{}, map[string]folder{}
		seen.Tree = direct.write(func(id string, object []byte) { seen.Trees.unwritten[id] = object })
		return seen, nil
	}
	if seen.Tree = s.knownTree(found); seen.Tree != "" {
		return seen, nil
	}
	if s.scratch, err = w.scratch(); err != nil {
		return seen, err
	}
	s.last().Allowances = nil
	seen.scratch = s.scratch
	seen.Trees = w.treesIn(append(w.storedObjects(), s.scratch)...)
	seen.Tree, _, err = s.writeTree(ctx, found, objectFolders{write: s.scratch, read: append(w.storedObjects(), objectsOf(w.repo))})
	return seen, err
}

// Save is [Worktree.Read] that keeps the tree in the store.
func (w *Worktree) Save(ctx context.Context) (*WorkingCopy, error) {
	if w.repo == nil {
		return nil, nil
	}
	objects, err := w.claimObjects()
	if err != nil {
		return nil, err
	}
	// Git does not write an object that it finds in the store, so none may be removed meanwhile.
	lock := w.objectsLock()
	if _, err := lock.TryRLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()

	s, found, taken, err := w.begin(ctx)
	if err != nil {
		return nil, err
	}
	if direct := s.planDirect(found); direct != nil {
		taken.Tree, err = w.storeDirect(direct, objects)
	} else if taken.Tree = s.knownTree(found); taken.Tree == "" {
		taken.Tree, taken.Unstored, err = w.storeWithGit(ctx, s, found, objects)
	}
	return taken, err
}

func (w *Worktree) storeDirect(direct *directTree, objects string) (tree string, err error) {
	writer := &objectWriter{dir: objects}
	if tree = direct.write(writer.write); writer.err != nil {
		return "", writer.err
	}
	w.logTaken(tree, writer.bytes)
	w.store.BackUpAdded(port.Objects, writer.written)
	return tree, nil
}

func (w *Worktree) storeWithGit(ctx context.Context, s scanner, found *indexDiff, objects string) (tree string, unstored []string, err error) {
	if s.scratch, err = w.scratch(); err != nil {
		return "", nil, err
	}
	defer removeAll(s.scratch)
	last := s.last()
	if last.Allowances == nil {
		last.Allowances = allowances{}
	}
	// With no alternate, git writes our own copy of every tree and uncommitted
	// file, which nothing that happens to the user's repository can take away.
	tree, edits, err := s.writeTree(ctx, found, objectFolders{write: objects})
	if err != nil {
		return "", nil, err
	}
	w.logTaken(tree, max(last.bytesAdded(edits.stored), 1))
	last.Listing, last.Tree, last.Code, last.Stored = found.listing, tree, s.codeDigest(found, found.files), edits.stored
	if edits.unstored != nil || s.codeDigest(found, s.readChanged(found.status.Changes, found.listing)) != last.Code { // a file changed while git read it
		last.Code = ""
	}
	last.save(w.lastSnapshotPath())
	w.store.BackUp(port.Objects)
	return tree, edits.unstored, nil
}

func (w *Worktree) claimObjects() (string, error) {
	if err := w.store.Claim(); err != nil {
		return "", err
	}
	objects := w.store.Path(port.Objects)
	if !w.store.Trusts(port.Objects) {
		return "", errors.New("git tracks files in " + objects + ", or cannot say; remove them with `git rm -r --cached`")
	}
	_, missing := os.Lstat(objects)
	_, err := w.store.Folder(port.Objects, "info")
	if missing != nil && err == nil {
		w.noteUpkeep(time.Now()) // a new store has nothing to tidy
	}
	return objects, err
}

func (w *Worktree) objectsLock() *flock.Flock { return flock.New(w.infoPath("lock")) }

// scratch makes a private folder, in the store's cache if that can be written.
func (w *Worktree) scratch() (string, error) {
	if w.store.Trusts(port.Cache) {
		if parent, err := w.store.Folder(port.Cache, "scratch"); err == nil {
			if dir, err := os.MkdirTemp(parent, ""); err == nil {
				return dir, nil
			}
		}
	}
	return os.MkdirTemp("", "stateport-")
}

// removeAll clears scratch space. What it cannot remove is in a cache or a temporary folder.
func removeAll(dir string) { _ = os.RemoveAll(dir) }
