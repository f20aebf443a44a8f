package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Tracked lists the files that git tracks below a folder of the worktree, relative
// to that folder. The folder's name may be in any letter case, as on some file systems.
func (r *Repo) Tracked(ctx context.Context, dir string) ([]string, error) {
	below, err := filepath.Rel(r.Root, dir)
	if err != nil || r.indexLacks(filepath.ToSlash(below)) {
		return nil, err
	}
	out, err := r.With("GIT_LITERAL_PATHSPECS=0").Output(ctx, "-c", "core.fsmonitor=false", "ls-files", "-z", "--", ":(icase,literal)"+filepath.ToSlash(below))
	files := Split(out)
	for i := 0; i < len(files) && below != "."; i++ {
		files[i] = files[i][min(len(below)+1, len(files[i])):]
	}
	return files, err
}

// Ignored returns those of the paths that git's patterns ignore, tracked or not.
// Each must begin with "./", so that none is taken for a pathspec's magic.
func (r *Repo) Ignored(ctx context.Context, paths []string) ([]string, error) {
	if paths == nil {
		return nil, nil
	}
	listing, err := r.With("GIT_LITERAL_PATHSPECS=0").Feed(ctx, Join(paths), "check-ignore", "--no-index", "--stdin", "-z")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // there are none
		return nil, nil
	}
	return Split(listing), err
}

// indexLacks saves nearly every command a process: an index that spells out its
// paths, and spells this one nowhere, tracks nothing there. It is false in any doubt.
func (r *Repo) indexLacks(path string) bool {
	const worthReading = 256 << 10
	name := filepath.Join(r.GitDir, "index")
	if info, err := os.Stat(name); err != nil || info.Size() > worthReading {
		return false
	}
	index, _ := os.ReadFile(name) // unread, it has no header
	// Version 4 abbreviates paths, and a split index keeps them in another file.
	if !bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x02")) && !bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x03")) {
		return false
	}
	entries, err := os.ReadDir(r.GitDir)
	if err != nil || slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), "sharedindex.") }) {
		return false
	}
	return path != "." && !bytes.Contains(foldASCII(index), foldASCII([]byte(path)))
}

// foldASCII makes letters of either case equal, in place.
func foldASCII(text []byte) []byte {
	for i := range text {
		text[i] |= 'a' - 'A'
	}
	return text
}
