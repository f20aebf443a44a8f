package project

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/evidence/snapshot"
)

func (p *project) stat(path string) (os.FileInfo, error) {
	return os.Stat(filepath.Join(p.engine.Store.Root(), path))
}

func (p *project) exists(path string) bool {
	_, err := p.stat(path)
	return err == nil
}

func (p *project) isFile(path string) bool {
	info, err := p.stat(path)
	return err == nil && !info.IsDir()
}

// overlap reports whether one of the files is the path, is in it or holds it.
func overlap(files []string, path string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return snapshot.Overlap(file, path) })
}

// pathSet maps each of its paths to true, and the other folders that hold one to false.
type pathSet map[string]bool

func (s pathSet) has(name string) bool { return s[name] }

func (s pathSet) add(name string) {
	s[name] = true
	for dir := path.Dir(name); dir != name; name, dir = dir, path.Dir(dir) {
		s[dir] = s.has(dir)
	}
}

// overlaps reports whether a path is one of the set, holds one or is in one.
func (s pathSet) overlaps(name string) bool {
	_, found := s[name]
	for dir := path.Dir(name); !found && dir != name; name, dir = dir, path.Dir(dir) {
		found = s.has(dir)
	}
	return found
}
