package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

const gitlinkMode = "160000"

// scanner turns one working copy into a tree, by bringing a copy of its index up to date.
type scanner struct {
	repo *git.Repo
	// store is the path of the store inside the worktree, if it is there under another name.
	store string
	// cache is nil for a nested repository.
	cache *port.Store
	last  func() *lastSnapshot
	// scratch is an empty folder, once there is a tree to write.
	scratch string
}

// objectFolders says where git writes objects, and where else it may read them.
type objectFolders struct {
	write string
	read  []string
}

func (w *Worktree) scanner() scanner {
	s := scanner{repo: w.repo, cache: w.store, last: sync.OnceValue(w.lastSnapshot)}
	if below, err := filepath.Rel(w.repo.Root, w.store.Dir()); err == nil && filepath.IsLocal(below) && below != "." {
		s.store = filepath.ToSlash(below)
	}
	return s
}

func (s scanner) leavesOut(path string) bool {
	return Within(path, ".stateport") || s.store != "" && Within(path, s.store)
}

// indexDiff is how a working copy differs from one version of its index.
type indexDiff struct {
	index   indexFile
	status  git.Status
	listing listing
	// entries is nil unless the index is plain, small and has no huge file.
	entries []git.IndexEntry
	// files is the result of readChanged.
	files map[string]smallFile
}

// diffIndex writes nothing. It reads git's own index, and starts again if that is replaced meanwhile.
func (s scanner) diffIndex(ctx context.Context) (*indexDiff, error) {
	const mostTries = 10
	path := filepath.Join(s.repo.GitDir, "index")
	for range mostTries {
		index, err := readIndex(path)
		if err != nil {
			return nil, err
		}
		status, l, entries, err := s.compareWith(ctx, index)
		if err != nil {
			return nil, err
		}
		if !index.isStill(path) {
			continue
		}
		status.Changes = slices.DeleteFunc(append(status.Changes, l.hugeChanges(s.repo.Root)...), func(change git.Change) bool {
			return s.leavesOut(change.Path) || change.Untracked() && s.holdsWorktree(change.Path)
		})
		return &indexDiff{index: index, status: status, listing: l, entries: entries, files: s.readChanged(status.Changes, l)}, nil
	}
	return nil, errors.New("git's index kept changing")
}

// compareWith returns the working copy's status, the listing of the index, and its entries if it is plain.
func (s scanner) compareWith(ctx context.Context, index indexFile) (status git.Status, l listing, entries []git.IndexEntry, err error) {
	if entries = index.plainEntries(); entries == nil {
		status, l, err = s.status(ctx, digestOf(index.content), s.last().Listing)
		return status, l, nil, err
	}
	status, err = s.repo.Status(ctx)
	return status, s.listPlain(entries, digestOf(index.content)), entries, err
}

// knownTree returns the tree that git last stored, if the working copy is still the same, or else "".
func (s scanner) knownTree(found *indexDiff) string {
	if found.files == nil || s.codeDigest(found, found.files) != s.last().Code {
		return ""
	}
	return s.last().Tree
}

// writeTree returns the working copy's tree, and the edits that made it from the index.
func (s scanner) writeTree(ctx context.Context, found *indexDiff, folders objectFolders) (string, *indexEdits, error) {
	index := filepath.Join(s.scratch, "index")
	if err := found.index.writeTo(index); err != nil {
		return "", nil, err
	}
	edits, err := s.plan(ctx, found.status.Changes, found.listing)
	if err != nil {
		return "", nil, err
	}
	if found.listing.Sparse != nil { // git must read the trees that the index stands for
		folders.read = append(folders.read, objectsOf(s.repo))
	}
	writer := s.repo.With("GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+folders.write, alternates(folders.read...))
	if err := edits.apply(ctx, writer); err != nil {
		return "", nil, err
	}
	tree, err := onIndex(ctx, writer, "write-tree", "--missing-ok")
	return tree, edits, err
}

func (s scanner) holdsWorktree(path string) bool {
	if !strings.HasSuffix(path, "/") {
		return false
	}
	nested := git.At(filepath.Join(s.repo.Root, path))
	return nested != nil && nested.Worktree() != ""
}

// indexFile is one version of an index. Its info is nil if there is none, as in a new repository.
type indexFile struct {
	content []byte
	info    fs.FileInfo
}

func readIndex(path string) (indexFile, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return indexFile{}, nil
	} else if err != nil {
		return indexFile{}, err
	}
	content, err := os.ReadFile(path)
	return indexFile{content, info}, err
}

func (f indexFile) plainEntries() []git.IndexEntry {
	if len(f.content) > maxDirectIndex {
		return nil
	}
	entries := git.PlainIndexEntries(f.content)
	if slices.ContainsFunc(entries, func(entry git.IndexEntry) bool { return entry.Size > maxReadFile }) {
		return nil
	}
	return entries
}

func (f indexFile) isStill(path string) bool {
	now, err := os.Stat(path)
	if err != nil || f.info == nil {
		return err != nil && f.info == nil
	}
	return os.SameFile(f.info, now) && stampOf(f.info) == stampOf(now)
}

// writeTo keeps the time of the index, by which git knows to look again at
// files that changed in the instant it was written.
func (f indexFile) writeTo(path string) error {
	if f.info == nil {
		return nil
	}
	return errors.Join(os.WriteFile(path, f.content, 0o600), os.Chtimes(path, f.info.ModTime(), f.info.ModTime()))
}

func (s scanner) scanNested(ctx context.Context, path string) (string, error) {
	repo := git.At(filepath.Join(s.repo.Root, path))
	if repo == nil {
		return "", fmt.Errorf("cannot read the repository in %s", path)
	}
	scratch, err := os.MkdirTemp(s.scratch, "")
	if err != nil {
		return "", err
	}
	nested := scanner{repo: repo, scratch: scratch, last: sync.OnceValue(func() *lastSnapshot { return &lastSnapshot{} })}
	found, err := nested.diffIndex(ctx)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	tree, _, err := nested.writeTree(ctx, found, objectFolders{write: scratch, read: []string{objectsOf(repo)}})
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return tree, nil
}

func (s scanner) exists(path string) bool { return exists(filepath.Join(s.repo.Root, path)) }
