package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

const (
	// deepestProject is how many folders down a project is looked for.
	deepestProject = 4
	unsearched     = " node_modules vendor target testdata __pycache__ "
)

// finder collects a row, with only its name and path, for each store.
type finder struct {
	rows []Row
	// found maps a store's folder to its row, since the worktrees of a repository have one store.
	found map[string]int
}

// findProjects looks in and under the folders. Relative ones start at base.
func findProjects(base string, dirs []string) ([]Row, error) {
	f := finder{rows: []Row{}, found: map[string]int{}}
	for _, dir := range dirs {
		top := dir
		if !filepath.IsAbs(top) {
			top = filepath.Join(base, dir)
		}
		top, err := filepath.Abs(top)
		if err == nil {
			top, err = filepath.EvalSymlinks(top)
		}
		if err == nil {
			_, err = os.ReadDir(top)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot look for projects in %s: %w", dir, err)
		}
		before := len(f.rows)
		f.walk(top, top, 0)
		if around, err := port.Find(top); err == nil && len(f.rows) == before && around.Exists() {
			f.add(top, around.Root())
		}
	}
	return f.rows, nil
}

func (f *finder) walk(top, dir string, depth int) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed shows no project
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.Name() == ".stateport" || entry.Name() == ".git" && hasSecondCopy(git.At(dir))
	}) {
		f.add(top, dir)
	}
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && depth < deepestProject && name[0] != '.' && !slices.Contains(strings.Fields(unsearched), name) {
			f.walk(top, filepath.Join(dir, name), depth+1)
		}
	}
}

// hasSecondCopy reports whether a repository that is recorded has a copy of its store, which opening it brings back after `git clean -x`.
func hasSecondCopy(repo *git.Repo) bool {
	if repo == nil || projects.IsLeftOut(repo) {
		return false
	}
	_, err := os.Stat(filepath.Join(repo.GitDir, "stateport", "ports"))
	return err == nil
}

func (f *finder) add(top, dir string) {
	name, err := filepath.Rel(top, dir)
	if err != nil || name == "." || !filepath.IsLocal(name) {
		name = filepath.Base(dir)
	}
	row, store := Row{Name: filepath.ToSlash(name), Path: dir}, dir
	if s, err := port.Find(dir); err == nil { // otherwise its row will say why not
		store = s.Dir()
	}
	if i, seen := f.found[store]; !seen {
		f.found[store], f.rows = len(f.rows), append(f.rows, row)
	} else if filepath.Dir(store) == dir { // the main worktree stands for them all
		f.rows[i] = row
	}
}
