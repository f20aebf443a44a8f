package snapshot

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

// indexFile is one version of an index. Its info is nil if there is none, as in a new repository.
type indexFile struct {
	path, content string
	info          fs.FileInfo
	entries       []git.IndexEntry
}

// readIndex returns the worktree's index, with an entry for every tracked file.
func (s scanner) readIndex(ctx context.Context) (indexFile, error) {
	index, err := s.parseIndex(filepath.Join(s.repo.GitDir, "index"))
	if !errors.Is(err, git.ErrPartialIndex) {
		return index, err
	}
	scratch, err := s.scratch()
	if err != nil {
		return index, err
	}
	defer removeAll(scratch)
	path := filepath.Join(scratch, "index")
	if err := index.writeTo(path); err != nil {
		return index, err
	}
	editor := &indexEditor{ctx: ctx, repo: s.repo.With("GIT_INDEX_FILE=" + path)}
	editor.run("update-index", "--no-split-index", "--force-write-index")
	if editor.err != nil {
		return index, editor.err
	}
	whole, err := s.parseIndex(path)
	index.entries = whole.entries
	return index, err
}

func (s scanner) parseIndex(path string) (indexFile, error) {
	index := indexFile{path: path}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil
	} else if err != nil {
		return index, err
	}
	defer file.Close()
	if index.info, err = file.Stat(); err != nil {
		return index, err
	}
	var content strings.Builder
	content.Grow(int(index.info.Size()))
	if _, err := io.Copy(&content, file); err != nil {
		return index, err
	}
	index.content = content.String()
	index.entries, err = git.ParseIndex(index.content, s.repo.IDSize())
	return index, err
}

// isCurrent reports whether git has left the file as it was when it was read.
func (f indexFile) isCurrent() bool {
	now, err := os.Stat(f.path)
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
	return errors.Join(os.WriteFile(path, []byte(f.content), 0o600), os.Chtimes(path, f.info.ModTime(), f.info.ModTime()))
}

// find returns a path's entry, or in a conflict its first.
func (f indexFile) find(path string) (git.IndexEntry, bool) {
	at, found := slices.BinarySearchFunc(f.entries, git.IndexEntry{Path: path}, byPath)
	if !found {
		return git.IndexEntry{}, false
	}
	return f.entries[at], true
}

func byPath(a, b git.IndexEntry) int { return strings.Compare(a.Path, b.Path) }

// fileStamp is a file's size and time, in the 32 bits that the index keeps of each.
type fileStamp struct{ Size, Seconds, Nanoseconds uint32 }

func stampOf(info fs.FileInfo) fileStamp {
	return fileStamp{uint32(info.Size()), uint32(info.ModTime().Unix()), uint32(info.ModTime().Nanosecond())}
}

// indexSettings keep git from writing in .git, running a hook, trusting anything but the files, or storing them as plain text.
var indexSettings = []string{
	"-c", "core.splitIndex=false", "-c", "index.sparse=false", "-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false",
	"-c", "core.looseCompression=1", "-c", "core.safecrlf=false", "-c", "core.hooksPath=" + os.DevNull,
}

// indexEditor runs git commands on one index. After the first failure it has an err and runs nothing.
type indexEditor struct {
	ctx  context.Context
	repo *git.Repo
	err  error
}

// run returns the entries that a command with -z prints.
func (e *indexEditor) run(args ...string) []string {
	var output string
	if e.err == nil {
		output, e.err = e.repo.Output(e.ctx, slices.Concat(indexSettings, args)...)
	}
	return git.Split(output)
}

// runOn runs a command that reads a list, unless the list is empty.
func (e *indexEditor) runOn(list []string, args ...string) {
	if e.err == nil && len(list) > 0 {
		_, e.err = e.repo.Feed(e.ctx, git.Join(list), slices.Concat(indexSettings, args)...)
	}
}
