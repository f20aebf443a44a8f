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

// Claim creates the store or brings it back if need be, hides it from git and seals it as this
// user's. Ports that came from elsewhere stay someone else's word. Write does the same, so only
// those who write nothing else need call it.
func (s *Store) Claim() error {
	if err := os.MkdirAll(s.dir, privateDir); err != nil {
		return err
	}
	if !s.hidden() {
		if err := atomicfile.Write(s.path(ignoreFile), 0o644, []byte(ignoreRules)); err != nil {
			return err
		}
	}
	restored, err := s.restoreIfGone(s.hasOwnerFile())
	if err != nil {
		return err
	}
	s.examineAgain() // git clean, or another process, may have been at work since the last time
	p := s.provenance()
	if p.strange {
		if err := s.setAsideAreas(); err != nil {
			return err
		}
	}
	if err := s.noteForeign(p); err != nil || p.sealed {
		return err
	}
	if restored {
		s.noteRestored()
	}
	defer s.examineAgain()
	return seal(s.dir, ownerPrefix)
}

// hidden reports whether the store has the rule that hides it from git.
func (s *Store) hidden() bool {
	ignore, _ := readFile(s.path(ignoreFile), maxSmallFile) // one that cannot be read hides nothing
	return slices.Contains(strings.Fields(string(ignore)), "*")
}

// Owned reports whether this user has written the store, as opposed to receiving it through git,
// in an archive or as a copy. Only an owned store may make hooks act or have its commands run.
func (s *Store) Owned() bool {
	_, err := s.tracked()
	return err == nil && s.provenance().owned
}

func (s *Store) hasOwnerFile() bool {
	return slices.ContainsFunc(namesWith(s.dir, ownerPrefix), func(name string) bool {
		return !strings.HasSuffix(name, sealSuffix) && !s.cameThroughGit(name)
	})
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
