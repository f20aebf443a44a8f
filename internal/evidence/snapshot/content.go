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

// addContent stores the small files and fingerprints the rest: by content
// while there is time, and the largest by their size and time.
func (s scanner) addContent(ctx context.Context, edits *indexEdits, paths []string) error {
	var files []changedFile
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(s.repo.Root, path)); err == nil && !info.IsDir() {
			files = append(files, changedFile{path, info})
		} else {
			edits.paths = append(edits.paths, path) // git knows what to do with a submodule, or a file that has gone
		}
	}
	slices.SortStableFunc(files, func(a, b changedFile) int { return cmp.Compare(a.Size(), b.Size()) })
	var large []string
	var unread []changedFile
	var total int64
	for _, file := range files {
		switch total += file.Size(); {
		case total > maxRead || file.Size() > maxReadFile:
			unread, edits.unstored = append(unread, file), append(edits.unstored, file.path)
		case file.Size() > largeFile && !s.last().Allowances.spend(file):
			large, edits.unstored = append(large, file.path), append(edits.unstored, file.path)
		default:
			edits.paths = append(edits.paths, file.path)
			edits.stored[file.path] = stampOf(file)
		}
	}
	byContent, contentErr := s.fingerprint(ctx, large)
	byTime, timeErr := s.stamp(ctx, unread)
	edits.entries = slices.Concat(edits.entries, byContent, byTime)
	return cmp.Or(contentErr, timeErr)
}

// fingerprint returns index entries for files without storing them. An index of
// their own lets git skip those that have not changed since the last snapshot.
func (s scanner) fingerprint(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	index, kept := filepath.Join(s.scratch, "large"), ""
	if s.cache != nil && strings.HasPrefix(s.scratch, s.cache.Path(port.Cache)) && s.cache.Trusts(port.Cache) {
		kept = s.cache.Path(port.Cache, "large-"+s.repo.Worktree()+".index")
		last, err := readIndex(kept)
		if err := cmp.Or(err, last.writeTo(index)); err != nil {
			return nil, err
		}
		defer func() { _ = os.Rename(index, kept) }() // it only saves time
	}
	repo := s.repo.With("GIT_INDEX_FILE=" + index)
	if err := onPaths(ctx, repo, paths, "update-index", "-z", "--add", "--replace", "--info-only", "--stdin"); err != nil {
		return nil, errors.Join(err, os.RemoveAll(index), os.RemoveAll(kept))
	}
	listing, err := onIndex(ctx, repo, "ls-files", "-z", "--stage")
	return slices.DeleteFunc(git.Split(listing), func(line string) bool {
		_, path, _ := strings.Cut(line, "\t")
		return !slices.Contains(paths, path)
	}), err
}

// stamp returns index entries whose ids stand for no object, and change whenever a file is written.
func (s scanner) stamp(ctx context.Context, files []changedFile) (entries []string, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	anyID, err := s.repo.Output(ctx, "hash-object", "--stdin") // for the length of this repository's ids
	for _, file := range files {
		id := sha256.Sum256(fmt.Append(nil, file.Size(), file.ModTime().UnixNano(), file.Mode()))
		entries = append(entries, fmt.Sprintf("100644 %x\t%s", id[:len(anyID)/2], file.path))
	}
	return entries, err
}
