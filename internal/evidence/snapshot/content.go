package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

const (
	// maxUntracked is far more than anyone's own files; more means a folder that should be ignored.
	maxUntracked = 20_000
	// A file over largeFile is stored until its versions of one day add up to dailyAllowance.
	// After that it is only fingerprinted, as one over the allowance always is.
	largeFile      = 1 << 20
	dailyAllowance = 10 << 20
	// maxReadFile and maxRead bound what a snapshot reads of one file and of all, since a hook may be waiting.
	maxReadFile = 64 << 20
	maxRead     = 128 << 20
)

type changedFile struct {
	path string
	fs.FileInfo
}

// allowance is what has been stored of one large file today.
type allowance struct {
	Since time.Time
	Bytes int64
	// Last is the version that was stored last, which costs nothing more.
	Last fileStamp
}

// allowances are keyed by path. Nil allows nothing, which suits a scan that stores nothing.
type allowances map[string]allowance

// spend reports whether a large file may be stored as it is now, and counts it if so.
func (a allowances) spend(file changedFile) bool {
	maps.DeleteFunc(a, func(_ string, old allowance) bool { return time.Since(old.Since) > 24*time.Hour })
	spent := a[file.path]
	if spent.Last == stampOf(file) {
		return true
	}
	if a == nil || spent.Bytes+file.Size() > dailyAllowance {
		return false
	}
	a[file.path] = allowance{Since: cmp.Or(spent.Since, time.Now()), Bytes: spent.Bytes + file.Size(), Last: stampOf(file)}
	return true
}

// hashChanged reads the changed files. If git has to, it stores them in the folder of objects, unless that is "".
func (s scanner) hashChanged(ctx context.Context, diff *indexDiff, objects string) (*changedEntries, error) {
	if changed := s.hashDirectly(diff); changed != nil {
		return changed, nil
	}
	changed := &changedEntries{stored: map[string]fileStamp{}}
	var paths []string
	untracked := 0
	for _, change := range diff.changes {
		switch path := strings.TrimSuffix(change.Path, "/"); {
		case change.DirtySubmodule || path != change.Path:
			// A repository inside this one stands in the tree as the id of its own snapshot.
			id, err := s.scanNested(ctx, path)
			if err != nil {
				return nil, err
			}
			changed.entries, changed.unstored = append(changed.entries, git.IndexEntry{Path: path, Mode: repositoryMode, ID: s.fitID(id)}), append(changed.unstored, path)
		case change.Untracked():
			untracked++
			fallthrough
		case !isRemoval(change):
			paths = append(paths, path)
		}
	}
	if untracked > maxUntracked {
		return nil, fmt.Errorf("there are more than %d untracked files; add what is not yours to .gitignore", maxUntracked)
	}
	slices.Sort(paths)
	whole, large := s.divideBySize(changed, slices.Compact(paths))
	if whole == nil && large == nil {
		return changed, nil
	}
	scratch, err := s.scratch()
	if err != nil {
		return nil, err
	}
	defer removeAll(scratch)
	read, readErr := s.hashWithGit(ctx, diff.index, filepath.Join(scratch, "index"), whole, objects)
	fingerprints, fingerprintErr := s.fingerprint(ctx, filepath.Join(scratch, "large"), large)
	changed.entries = slices.Concat(changed.entries, read, fingerprints)
	return changed, cmp.Or(readErr, fingerprintErr)
}

// fitID gives the bytes of a hash the length of this repository's ids.
func (s scanner) fitID(id string) string { return (id + id)[:s.repo.IDSize()] }

// divideBySize returns the files to store whole, and the large ones that are only hashed. Files past
// the bounds on reading are added to changed at once, with an id made from their size, time and mode.
func (s scanner) divideBySize(changed *changedEntries, paths []string) (whole, large []string) {
	var files []changedFile
	for _, path := range paths {
		if info, err := s.stat(path); err == nil && !info.IsDir() {
			files = append(files, changedFile{path, info})
		} else if _, isRepository := s.nested(path); isRepository || err == nil && s.isEmptyFolder(path) {
			whole = append(whole, path) // git knows what to do with a submodule
		}
	}
	slices.SortStableFunc(files, func(a, b changedFile) int { return cmp.Compare(a.Size(), b.Size()) })
	var total int64
	for _, file := range files {
		switch total += file.Size(); {
		case total > maxRead || file.Size() > maxReadFile:
			id := sha256.Sum256(fmt.Append(nil, file.Size(), file.ModTime().UnixNano(), file.Mode()))
			changed.entries = append(changed.entries, git.IndexEntry{Path: file.path, Mode: fileMode, ID: s.fitID(string(id[:]))})
			changed.unstored = append(changed.unstored, file.path)
		case file.Size() > largeFile && !s.last().Allowances.spend(file):
			large, changed.unstored = append(large, file.path), append(changed.unstored, file.path)
		default:
			whole, changed.stored[file.path] = append(whole, file.path), stampOf(file)
		}
	}
	return whole, large
}

func (s scanner) isEmptyFolder(path string) bool {
	entries, err := os.ReadDir(filepath.Join(s.repo.Root, path))
	return err == nil && len(entries) == 0
}

// hashWithGit has git add the paths to a new index that holds nothing else, and returns its entries.
func (s scanner) hashWithGit(ctx context.Context, tracked indexFile, index string, paths []string, objects string) ([]git.IndexEntry, error) {
	repo, add := s.repo.With("GIT_INDEX_FILE="+index), []string{"update-index", "-z", "--add", "--remove", "--replace"}
	if objects == "" {
		add = append(add, "--info-only")
	} else {
		// With no alternate, git writes our own copy of every uncommitted file,
		// which nothing that happens to the user's repository can take away.
		repo = repo.With("GIT_OBJECT_DIRECTORY=" + objects)
	}
	var known []string // where the disk cannot show a mode, git keeps the one that it has
	for _, path := range paths {
		if entry, found := tracked.find(path); found && entry.Mode != fileMode {
			known = append(known, fmt.Sprintf("%o %x\t%s", entry.Mode, entry.ID, path))
		}
	}
	editor := &indexEditor{ctx: ctx, repo: repo}
	editor.runOn(known, "update-index", "-z", "--index-info")
	editor.runOn(paths, append(add, "--stdin")...)
	if editor.err != nil {
		return nil, editor.err
	}
	written, err := s.parseIndex(index)
	return written.entries, err
}

// fingerprint returns entries for files without storing them. An index that
// is kept for them lets git skip those that have not changed since the last snapshot.
func (s scanner) fingerprint(ctx context.Context, index string, paths []string) ([]git.IndexEntry, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	kept := ""
	if s.cache != nil && strings.HasPrefix(index, s.cache.Path(port.Cache)) {
		kept = s.cache.Path(port.Cache, "large-"+s.repo.Worktree()+".index")
		if last, err := s.parseIndex(kept); err == nil { // a damaged one is made again
			if err := last.writeTo(index); err != nil {
				return nil, err
			}
		}
		defer func() { _ = os.Rename(index, kept) }() // it only saves time
	}
	editor := &indexEditor{ctx: ctx, repo: s.repo.With("GIT_INDEX_FILE=" + index)}
	editor.runOn(paths, "update-index", "-z", "--add", "--replace", "--info-only", "--stdin")
	if editor.err != nil {
		return nil, errors.Join(editor.err, os.RemoveAll(index), os.RemoveAll(kept))
	}
	written, err := s.parseIndex(index)
	return slices.DeleteFunc(written.entries, func(entry git.IndexEntry) bool { return !slices.Contains(paths, entry.Path) }), err
}
