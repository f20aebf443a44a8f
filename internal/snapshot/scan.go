package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/port"
)

const gitlinkMode = "160000"

// scanner turns one working copy into a tree, by bringing a copy of its index up to date.
type scanner struct {
	repo *git.Repo
	// scratch is an empty folder.
	scratch string
	// store is the path of the store inside the worktree, if it is there under another name.
	store string
	// cache is nil for a nested repository.
	cache *port.Store
}

// objectFolders says where git writes objects, and where else it may read them.
type objectFolders struct {
	write string
	read  []string
}

func (w *Worktree) scanner(scratch string) scanner {
	s := scanner{repo: w.repo, scratch: scratch, cache: w.store}
	if below, err := filepath.Rel(w.repo.Root, w.store.Dir()); err == nil && filepath.IsLocal(below) && below != "." {
		s.store = filepath.ToSlash(below)
	}
	return s
}

func (s scanner) leavesOut(path string) bool {
	return Within(path, ".stateport") || s.store != "" && Within(path, s.store)
}

// scan reads the working copy. With an error it still returns a Capture, without a tree, if
// it got as far as the status. It calls locate meanwhile, since that may have to ask git too.
func (s scanner) scan(ctx context.Context, locate func() (objectFolders, error)) (*Capture, error) {
	index := filepath.Join(s.scratch, "index")
	if err := copyIndex(filepath.Join(s.repo.GitDir, "index"), index); err != nil {
		return nil, err
	}
	reader := s.repo.With("GIT_INDEX_FILE=" + index)
	var listing string
	var folders objectFolders
	var listErr, locateErr error
	var asked sync.WaitGroup
	asked.Go(func() { listing, listErr = onIndex(ctx, reader, "ls-files", "-z", "-v", "--stage") })
	asked.Go(func() { folders, locateErr = locate() })
	status, err := reader.Status(ctx)
	asked.Wait()
	if err := cmp.Or(err, listErr, locateErr); err != nil {
		return nil, err
	}
	status.Changes = slices.DeleteFunc(status.Changes, func(change git.Change) bool {
		return s.leavesOut(change.Path) || change.Untracked() && s.holdsWorktree(change.Path)
	})

	result := &Capture{Status: status}
	edits, err := s.plan(ctx, status.Changes, listing)
	if err != nil {
		return result, err
	}
	if edits.sparse { // git must read the trees that the index stands for
		folders.read = append(folders.read, objectsOf(s.repo))
	}
	writer := reader.With("GIT_OBJECT_DIRECTORY="+folders.write, alternates(folders.read...))
	if err := edits.apply(ctx, writer); err != nil {
		return result, err
	}
	result.Unstored = edits.unstored
	result.Tree, err = onIndex(ctx, writer, "write-tree", "--missing-ok")
	return result, err
}

func (s scanner) holdsWorktree(path string) bool {
	if !strings.HasSuffix(path, "/") {
		return false
	}
	nested := git.At(filepath.Join(s.repo.Root, path))
	return nested != nil && nested.Worktree() != ""
}

// copyIndex keeps the time of the index, by which git knows to look again at
// files that changed in the instant it was written. A new repository has none.
func copyIndex(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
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
	nested, err := scanner{repo: repo, scratch: scratch}.scan(ctx, func() (objectFolders, error) {
		return objectFolders{write: scratch, read: []string{objectsOf(repo)}}, nil
	})
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return nested.Tree, nil
}

func (s scanner) exists(path string) bool {
	_, err := os.Lstat(filepath.Join(s.repo.Root, path))
	return err == nil
}
