package cache

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/port"
)

// stamp tells one state of a port's file from every other.
type stamp struct {
	path           string
	size, modified int64
	shared         bool
}

func stampOf(file port.File) stamp {
	return stamp{file.Path, file.Size, file.Modified.UnixNano(), file.Shared}
}

// isOtherWorktrees reports whether the file is a shared port that another worktree still has as it was.
func (s stamp) isOtherWorktrees(store *port.Store) bool {
	here, dir := filepath.Dir(store.SharedPath("")), filepath.Dir(s.path)
	if dir == here || filepath.Base(dir) != filepath.Base(here) {
		return false
	}
	info, err := os.Lstat(s.path)
	return err == nil && info.Size() == s.size && info.ModTime().UnixNano() == s.modified
}

// setCopiesAside takes out the shared copies of the user's own ports, which are listed
// first. It returns each under the path of the port that hides it.
func setCopiesAside(all []port.File) (files []port.File, copies map[string]port.File) {
	paths, copies := make(map[string]string, len(all)), map[string]port.File{}
	return slices.DeleteFunc(all, func(file port.File) bool {
		own, copied := paths[file.ID]
		if paths[file.ID] = file.Path; copied {
			copies[own] = file
		}
		return copied
	}), copies
}

func sizeOf(files []port.File) (size int64) {
	for _, file := range files {
		size += file.Size
	}
	return size
}
