// Package port keeps ports on disk, in the format that docs/format.md specifies.
//
// Start with [Find]. [Store.Read] gives every port and never changes one;
// [Store.Write] takes the lock and hands out the only means of changing one.
package port

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/git"
)

// The names in a store.
const (
	storeName   = ".stateport"
	ignoreFile  = ".gitignore"
	configFile  = "config.toml"
	stateFile   = "state.json"
	lockFile    = "lock"
	ownerPrefix = "owner-"
	foreignFile = "foreign"
	asideDir    = "set-aside"
	portsDir    = "ports"
	sharedDir   = "shared"
	roomsDir    = "rooms"
	objectsDir  = "objects"
	cacheDir    = "cache"
	carryDir    = "carry"
	runningDir  = "running"
)

// Store is a project's store, as seen from one of its worktrees. It may not
// exist yet. It is safe to use from several goroutines and processes.
type Store struct {
	// Now is the clock by which a write tells whether time has gone backwards. Set it before any other use.
	Now func() time.Time

	dir  string
	root string
	// checkout holds shared/ and config.toml, which git tracks in each worktree.
	checkout  string
	tracked   func() (map[string]bool, error)
	backupDir func() string

	examining sync.Mutex
	examined  *provenance
}

// Find returns the store for work in dir: the repository's, or without git the
// nearest one upward, or else the one that would be made in dir.
func Find(dir string) (*Store, error) {
	dir, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	if repo := git.Discover(dir); repo != nil {
		return open(filepath.Join(repo.Home(), storeName), repo.Root, filepath.Join(repo.Root, storeName))
	}
	for root := dir; ; root = filepath.Dir(root) {
		store := filepath.Join(root, storeName)
		if _, err := os.Lstat(store); err == nil {
			// Another program's folder further up is no reason to refuse this project.
			if s, err := open(store, root, store); err == nil || root == dir {
				return s, err
			}
		}
		if root == filepath.Dir(root) {
			return open(filepath.Join(dir, storeName), dir, filepath.Join(dir, storeName))
		}
	}
}

// At returns the store in the given folder, for work in dir.
func At(store, dir string) (*Store, error) {
	root, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	if repo := git.Discover(root); repo != nil {
		root = repo.Root
	}
	if !filepath.IsAbs(store) {
		store = filepath.Join(dir, store)
	}
	resolved, err := resolve(store)
	if errors.Is(err, fs.ErrNotExist) {
		resolved, err = filepath.Abs(store)
	}
	if err != nil {
		return nil, err
	}
	return open(resolved, root, resolved)
}

func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func open(dir, root, checkout string) (*Store, error) {
	s := &Store{Now: time.Now, dir: dir, root: root, checkout: checkout}
	s.tracked, s.backupDir = sync.OnceValues(s.listTracked), sync.OnceValue(s.findBackupDir)
	if err := errors.Join(refuseLink(dir), refuseLink(checkout)); err != nil {
		return nil, err
	}
	if foreign := s.foreignEntry(); foreign != "" {
		return nil, fault.New(fault.StoreMisplaced, "%s is not a Stateport store (it holds %q), so it is left alone; move it", dir, foreign)
	}
	return s, nil
}

// foreignEntry names something in the folder that shows it to be another program's, or returns "".
func (s *Store) foreignEntry() string {
	if ignore, _ := readFile(s.path(ignoreFile), maxSmallFile); bytes.HasPrefix(ignore, []byte(ignoreHeading)) {
		return ""
	}
	var state struct {
		LatestPortID json.RawMessage `json:"latest_port_id"`
		Worktrees    json.RawMessage `json:"worktrees"`
	}
	data, _ := readFile(s.path(stateFile), maxSmallFile) // a store may have lost it
	if json.Unmarshal(data, &state) == nil && (state.LatestPortID != nil || state.Worktrees != nil) {
		return ""
	}
	ours := []string{configFile, lockFile, portsDir, sharedDir, roomsDir, objectsDir, cacheDir, runningDir, carryDir, foreignFile, asideDir}
	if _, err := os.Stat(s.path(portsDir)); err == nil {
		ours = append(ours, stateFile)
	}
	entries, _ := os.ReadDir(s.dir) // one that cannot be listed fails where it is used
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains(ours, name) && name[0] != '.' && !strings.HasPrefix(name, ownerPrefix) {
			return name
		}
	}
	return ""
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

// Root returns the folder that the paths in events are relative to: the top of
// the worktree, or without git the folder that holds the store.
func (s *Store) Root() string { return s.root }

// Exists reports whether there is a store, if only of shared ports.
func (s *Store) Exists() bool {
	_, own := os.Stat(s.dir)
	_, checkout := os.Stat(s.checkout)
	return own == nil || checkout == nil
}

// Config returns the path and content of this worktree's config.toml, and no content if there is none.
func (s *Store) Config() (path string, content []byte, err error) {
	path = filepath.Join(s.checkout, configFile)
	content, err = readFile(path, maxSmallFile)
	if errors.Is(err, fs.ErrNotExist) {
		return path, nil, nil
	}
	return path, content, err
}

// Area is a folder of the store whose content other packages manage.
type Area string

// Everything in Cache may be deleted at any time. Running holds what is known
// of the checks under way, which nothing could work out again.
const (
	Rooms   Area = roomsDir
	Objects Area = objectsDir
	Cache   Area = cacheDir
	Carry   Area = carryDir
	Running Area = runningDir
)

// Path returns the path of an area, or of something in it, for reading.
func (s *Store) Path(area Area, names ...string) string {
	return s.path(append([]string{string(area)}, names...)...)
}

// Folder makes a folder in an area of an existing store and returns its path.
// It fails if a symbolic link or a name would lead out of the store.
func (s *Store) Folder(area Area, names ...string) (string, error) {
	return makeFolder(s.dir, append([]string{string(area)}, names...)...)
}

func (s *Store) path(names ...string) string {
	return filepath.Join(s.dir, filepath.Join(names...))
}
