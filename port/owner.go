package port

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/sys/git"
)

const (
	ignoreHeading = "# Stateport"
	ignoreRules   = ignoreHeading + ` keeps its store private. Only settings and shared ports are for committing.
*
!/config.toml
!/shared/
!/shared/*.json
`
)

// Claim creates the store or brings it back if need be, hides it from git and marks it as this
// user's. Write does the same, so only those who write nothing else need call it.
func (s *Store) Claim() error {
	if err := os.MkdirAll(s.dir, privateDir); err != nil {
		return err
	}
	if !s.hidden() {
		if err := atomicfile.Write(s.path(ignoreFile), 0o644, []byte(ignoreRules)); err != nil {
			return err
		}
	}
	hasOwner := s.hasOwnerFile()
	if err := s.restoreIfGone(hasOwner); err != nil || hasOwner {
		return err
	}
	// The name is random so that one which came through git cannot pass for it.
	return atomicfile.Write(s.path(ownerPrefix+randomName(8)), privateFile)
}

// hidden reports whether the store has the rule that hides it from git.
func (s *Store) hidden() bool {
	ignore, _ := readFile(s.path(ignoreFile), maxSmallFile) // one that cannot be read hides nothing
	return slices.Contains(strings.Fields(string(ignore)), "*")
}

// Owned reports whether this user has written the store, as opposed to receiving
// it through git. Only an owned store may make hooks act or have its commands run.
func (s *Store) Owned() bool {
	if !s.owned.Load() {
		_, err := s.tracked()
		s.owned.Store(err == nil && s.hasOwnerFile())
	}
	return s.owned.Load()
}

func (s *Store) hasOwnerFile() bool {
	return slices.ContainsFunc(s.ownerFiles(), func(name string) bool { return !s.cameThroughGit(name) })
}

func (s *Store) ownerFiles() (names []string) {
	entries, _ := os.ReadDir(s.dir) // a store that cannot be listed is nobody's
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ownerPrefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Trusts reports whether an area holds only what was written on this machine.
func (s *Store) Trusts(area Area) bool {
	return s.Owned() && !s.cameThroughGit(string(area))
}

// cameThroughGit reports whether git tracks a file of the store, or any file in a folder of it.
func (s *Store) cameThroughGit(names ...string) bool {
	tracked, _ := s.tracked() // Owned is false if git could not tell
	return tracked[strings.ToLower(path.Join(names...))]
}

// listTracked keys by lower case, because some file systems would let
// PORTS/x.json be read as ports/x.json.
func (s *Store) listTracked() (map[string]bool, error) {
	repo := git.Discover(s.dir)
	if _, err := os.Stat(s.dir); repo == nil || err != nil || strings.HasPrefix(s.dir, repo.CommonDir+string(os.PathSeparator)) {
		return nil, nil
	}
	files, err := repo.Tracked(context.Background(), s.dir)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, nil
	}
	tracked := make(map[string]bool, len(files))
	for _, file := range files {
		for name := strings.ToLower(file); name != "." && name != ""; name = path.Dir(name) {
			tracked[name] = true
		}
	}
	return tracked, err
}
