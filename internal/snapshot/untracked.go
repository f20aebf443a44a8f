package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/port"
)

const (
	// maxUntracked is far more than anyone's own files; more means a folder that should be ignored.
	maxUntracked = 20_000
	// maxStoredFile is the size above which an untracked file is only fingerprinted.
	maxStoredFile = 10 << 20
	// maxRead bounds the untracked content that one snapshot reads, since a hook may be waiting.
	maxRead = 256 << 20
)

type untrackedFile struct {
	path string
	fs.FileInfo
}

// addUntracked stores the small files and fingerprints the rest: by content
// while there is time, and the largest by their size and time.
func (s scanner) addUntracked(ctx context.Context, edits *indexEdits, paths []string) error {
	if len(paths) > maxUntracked {
		return fmt.Errorf("there are more than %d untracked files; add what is not yours to .gitignore", maxUntracked)
	}
	var files []untrackedFile
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(s.repo.Root, path)); err == nil {
			files = append(files, untrackedFile{path, info})
		}
	}
	slices.SortStableFunc(files, func(a, b untrackedFile) int { return cmp.Compare(a.Size(), b.Size()) })
	var large []string
	var unread []untrackedFile
	var total int64
	for _, file := range files {
		switch total += file.Size(); {
		case total > maxRead:
			unread, edits.unstored = append(unread, file), append(edits.unstored, file.path)
		case file.Size() > maxStoredFile:
			large, edits.unstored = append(large, file.path), append(edits.unstored, file.path)
		default:
			edits.paths = append(edits.paths, file.path)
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
		if err := copyIndex(kept, index); err != nil {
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
func (s scanner) stamp(ctx context.Context, files []untrackedFile) (entries []string, err error) {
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
