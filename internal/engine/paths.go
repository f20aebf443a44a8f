package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/stateport/stateport/internal/text/prose"
)

// Paths turns paths as the user gives them into paths from the project's root.
func (e *Engine) Paths(paths []string) ([]string, error) {
	if len(paths) > MaxFiles {
		return nil, fmt.Errorf("%d paths are over the limit of %d; name their folder", len(paths), MaxFiles)
	}
	var relative []string
	for _, given := range paths {
		path := given
		if !filepath.IsAbs(path) {
			path = filepath.Join(e.opts.Dir, path)
		} else if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		path, err := filepath.Rel(e.Store.Root(), path)
		if given == "" || err != nil || !filepath.IsLocal(path) {
			return nil, fmt.Errorf("%q is not a path inside the project %s", given, e.Store.Root())
		}
		if !utf8.ValidString(path) {
			return nil, fmt.Errorf("the name %q is not UTF-8, which a port cannot hold; name its folder", given)
		}
		if path = filepath.ToSlash(path); !slices.Contains(relative, path) {
			relative = append(relative, path)
		}
	}
	return relative, nil
}

// WarnOfMissing catches a mistyped path. It is no error, since a task may be about a file that it will make.
func (e *Engine) WarnOfMissing(paths []string) {
	missing := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Lstat(filepath.Join(e.Store.Root(), path))
		return err == nil
	})
	if len(missing) > 0 {
		e.Warn("there is no such file yet: %s", prose.List(missing, 5))
	}
}
