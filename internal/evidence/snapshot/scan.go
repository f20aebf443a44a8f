package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// A snapshot is git's index with the changed files put in. Git says which those are, and hashes
// any that its settings may convert. The trees are written here, since git would read and
// write the whole index several times over. A property test holds the result to git's own.

const fileMode, executableMode, repositoryMode = 0o100644, 0o100755, 0o160000

// gitlinkMode is repositoryMode as git prints it.
const gitlinkMode = "160000"

// scanner reads one working copy.
type scanner struct {
	repo *git.Repo
	// store is the path of the store inside the worktree, if it is there under another name.
	store string
	// cache is nil for a nested repository.
	cache *port.Store
	last  func() *lastSnapshot
}

func (w *Worktree) scanner() scanner {
	s := scanner{repo: w.repo, cache: w.store, last: sync.OnceValue(w.lastSnapshot)}
	if below, err := filepath.Rel(w.repo.Root, w.store.Dir()); err == nil && filepath.IsLocal(below) && below != "." {
		s.store = filepath.ToSlash(below)
	}
	return s
}

// nested returns the scanner of a submodule or another repository inside this one.
func (s scanner) nested(name string) (scanner, bool) {
	repo := git.At(filepath.Join(s.repo.Root, name))
	return scanner{repo: repo, last: sync.OnceValue(func() *lastSnapshot { return &lastSnapshot{} })}, repo != nil
}

func (s scanner) leavesOut(name string) bool {
	isIn := func(folder string) bool { return strings.HasPrefix(name, folder) && Within(name, folder) }
	return isIn(".stateport") || s.store != "" && isIn(s.store)
}

// indexDiff is how a working copy differs from one version of its index.
type indexDiff struct {
	index  indexFile
	status git.Status
	// changes are those of the status, and one for each file that git was told not to look at.
	changes []git.Change
	// files is the result of readChanged.
	files map[string]smallFile
}

// diffIndex writes nothing. It reads git's own index, and starts again if that is replaced meanwhile.
func (s scanner) diffIndex(ctx context.Context) (*indexDiff, error) {
	const mostTries = 10
	for range mostTries {
		index, err := s.readIndex(ctx)
		if err != nil {
			return nil, err
		}
		// Git would read a huge file to its end to learn whether it has changed.
		huge, hugeChanges := s.hugeFiles(index.entries)
		status, err := s.repo.Status(ctx, git.Except(huge)...)
		if err != nil {
			return nil, err
		}
		if !index.isCurrent() {
			continue
		}
		status.Changes = slices.DeleteFunc(append(status.Changes, hugeChanges...), func(change git.Change) bool {
			return s.leavesOut(change.Path) || change.Untracked() && s.holdsWorktree(change.Path)
		})
		status.Ignored = slices.DeleteFunc(status.Ignored, s.leavesOut)
		changes := slices.Concat(status.Changes, s.hiddenChanges(ctx, index.entries))
		return &indexDiff{index: index, status: status, changes: changes, files: s.readChanged(changes)}, nil
	}
	return nil, errors.New("git's index kept changing")
}

// hugeFiles returns the tracked files that are too large to read, and those of them whose size or time has changed.
func (s scanner) hugeFiles(entries []git.IndexEntry) (paths []string, changes []git.Change) {
	for i := range entries {
		entry := &entries[i]
		if entry.Size <= maxReadFile || entry.AssumeUnchanged || entry.SkipWorktree {
			continue
		}
		paths = append(paths, entry.Path)
		if info, err := s.stat(entry.Path); err != nil {
			changes = append(changes, git.Change{Path: entry.Path, Staged: '.', Unstaged: 'D'})
		} else if now := stampOf(info); now.Size != entry.Size || now.Seconds != entry.Seconds || entry.Nanoseconds != 0 && now.Nanoseconds != entry.Nanoseconds {
			changes = append(changes, git.Change{Path: entry.Path, Staged: '.', Unstaged: 'M'})
		}
	}
	return paths, changes
}

// hiddenChanges returns the files marked assume-unchanged or skip-worktree, which may have changed
// without the status saying so. It leaves out those that a sparse checkout keeps off the disk.
func (s scanner) hiddenChanges(ctx context.Context, entries []git.IndexEntry) (changes []git.Change) {
	isSparse := sync.OnceValue(func() bool { return isEnabled(ctx, s.repo, "core.sparseCheckout") })
	absent := map[string]bool{".": false}
	var isAbsent func(name string) bool
	isAbsent = func(name string) bool {
		dir := path.Dir(name)
		if _, asked := absent[dir]; !asked {
			absent[dir] = isAbsent(dir)
		}
		if absent[dir] {
			return true
		}
		_, err := s.stat(name)
		return errors.Is(err, fs.ErrNotExist)
	}
	for i := range entries {
		entry := &entries[i]
		if !entry.AssumeUnchanged && !entry.SkipWorktree || s.leavesOut(entry.Path) || entry.SkipWorktree && isAbsent(entry.Path) && isSparse() {
			continue
		}
		change := git.Change{Path: entry.Path, Staged: '.', Unstaged: 'M'}
		if entry.Mode == repositoryMode {
			_, change.DirtySubmodule = s.nested(entry.Path)
		}
		changes = append(changes, change)
	}
	return changes
}

// isEnabled reports whether one of git's settings is true.
func isEnabled(ctx context.Context, repo *git.Repo, setting string) bool {
	value, _ := repo.Output(ctx, "config", "--type=bool", setting) // it fails if that is not set
	return value == "true"
}

func (s scanner) holdsWorktree(name string) bool {
	if !strings.HasSuffix(name, "/") {
		return false
	}
	nested, found := s.nested(name)
	return found && nested.repo.Worktree() != ""
}

// scanNested returns the bytes of the id of a nested repository's own snapshot, which is not stored.
func (s scanner) scanNested(ctx context.Context, name string) (string, error) {
	nested, found := s.nested(name)
	if !found {
		return "", fmt.Errorf("cannot read the repository in %s", name)
	}
	diff, err := nested.diffIndex(ctx)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	changed, err := nested.hashChanged(ctx, diff, "")
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return nested.writeTrees(diff, changed, func(string, []byte) {}), nil
}

func (s scanner) stat(name string) (fs.FileInfo, error) {
	return os.Lstat(filepath.Join(s.repo.Root, name))
}

// scratch makes a private folder, in the store's cache if that can be written.
func (s scanner) scratch() (string, error) {
	if s.cache != nil && s.cache.Trusts(port.Cache) {
		if parent, err := s.cache.Folder(port.Cache, "scratch"); err == nil {
			if dir, err := os.MkdirTemp(parent, ""); err == nil {
				return dir, nil
			}
		}
	}
	return os.MkdirTemp("", "stateport-")
}

// removeAll clears scratch space. What it cannot remove is in a cache or a temporary folder.
func removeAll(dir string) { _ = os.RemoveAll(dir) }
