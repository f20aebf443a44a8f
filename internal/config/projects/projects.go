// Package projects knows which of the user's folders are recorded: whether recording is on
// everywhere, which repositories are left out, and where the stores are.
package projects

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/port"
)

// User finds what Stateport keeps in a home folder. Without a Home, nothing is kept.
type User struct {
	Home   string
	Getenv func(string) string
}

// Of returns the user whose environment this is.
func Of(getenv func(string) string) User {
	if runtime.GOOS == "windows" {
		return User{getenv("USERPROFILE"), getenv}
	}
	return User{getenv("HOME"), getenv}
}

// path returns a file in Stateport's part of the folder that the variable names, or else of that folder below Home.
func (u User) path(variable, folder, name string) string {
	base := u.Getenv(variable)
	if !filepath.IsAbs(base) {
		base = filepath.Join(u.Home, folder)
	}
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, "stateport", name)
}

// SwitchPath returns the file that turns on recording everywhere by being there.
func (u User) SwitchPath() string { return u.path("XDG_CONFIG_HOME", ".config", "everywhere.json") }

// RecordsEverywhere reports whether a repository gets its store at the first prompt.
func (u User) RecordsEverywhere() bool {
	_, err := os.Stat(u.SwitchPath())
	return err == nil
}

// Covers reports whether recording everywhere takes in a worktree, which is nil without git.
// A repository that holds the home folder would gather all that is done below it.
func (u User) Covers(repo *git.Repo) bool {
	return repo != nil && !u.HoldsHome(repo.Root) && !u.HoldsHome(repo.Home()) && !IsLeftOut(repo)
}

// Begin makes or claims the store of a worktree that [User.Covers], and reports whether it did. It leaves
// alone a store of which any part came through git, and a repository that git itself will not enter.
func (u User) Begin(ctx context.Context, store *port.Store, repo *git.Repo) (made bool, err error) {
	if store.Owned() || !u.Covers(repo) {
		return false, nil
	}
	for _, worktree := range []*git.Repo{repo, repo.Sibling("")} { // the store is in the main one, unless that is bare
		if worktree == nil {
			continue
		}
		if tracked, err := worktree.Tracked(ctx, filepath.Join(worktree.Root, filepath.Base(store.Dir()))); err != nil || len(tracked) > 0 {
			return false, nil
		}
	}
	if _, refused := repo.Output(ctx, "rev-parse", "--git-dir"); refused != nil { // as for one of another user
		return false, nil
	}
	return true, store.Claim()
}

// HoldsHome reports whether dir is the home folder or lies above it.
func (u User) HoldsHome(dir string) bool {
	home, _ := filepath.EvalSymlinks(u.Home) // one that is missing has no other name
	below, err := filepath.Rel(dir, cmp.Or(home, u.Home))
	return err == nil && filepath.IsLocal(below)
}

func (u User) state(name string) list {
	return list(u.path("XDG_STATE_HOME", filepath.Join(".local", "state"), name))
}

// The lists in the state folder.
const (
	projectsList = "projects"
	noticesList  = "notices"
)

// Note adds a project to the list, if its store is the user's own. Nothing but
// the answers about all projects needs the list, so failure is no error.
func (u User) Note(store *port.Store) {
	dir, known := filepath.Dir(store.Dir()), u.state(projectsList)
	if git.At(dir) == nil { // a bare repository is reached through a worktree
		dir = store.Root()
	}
	if !slices.Contains(known.lines(), dir) && store.Owned() {
		known.add(dir)
	}
}

// List returns the folder of each project that has been noted. It may have gone since.
func (u User) List() []string {
	var dirs []string
	for _, dir := range u.state(projectsList).lines() {
		if _, err := os.Stat(dir); err != nil || !filepath.IsAbs(dir) {
			dir = u.typedPath(dir)
		}
		if filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(dirs)))
}

// typedPath reads a path as a person types or pastes it: among spaces, in quotes, or from "~".
func (u User) typedPath(line string) string {
	line = strings.Trim(strings.TrimSpace(line), `"'`)
	if below, ok := strings.CutPrefix(filepath.ToSlash(line), "~/"); ok {
		return filepath.Join(u.Home, below)
	}
	return line
}

// IsNews reports whether a notice is new to the user, and records it as given.
func (u User) IsNews(notice string) bool {
	given := u.state(noticesList)
	return !slices.Contains(given.lines(), notice) && given.add(notice)
}

// DeleteState removes the lists, and the folders that held nothing else.
func (u User) DeleteState() {
	for _, name := range []string{projectsList, noticesList} {
		path := string(u.state(name))
		for path != u.Home && os.Remove(path) == nil {
			path = filepath.Dir(path)
		}
	}
}
