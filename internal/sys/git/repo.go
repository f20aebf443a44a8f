// Package git finds repositories and runs the git program in them. No command
// takes an optional lock, and none reaches the network unless [Repo.Online] allows it.
package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Repo is one worktree of a repository.
type Repo struct {
	// Root is the top folder of the worktree.
	Root string
	// GitDir belongs to this worktree, and CommonDir to all of them.
	GitDir, CommonDir string

	env    []string
	online bool
}

// Discover returns the worktree that holds dir, an absolute path without
// symbolic links, or nil. It starts no process, so that an idle hook is cheap.
func Discover(dir string) *Repo {
	for {
		if repo := At(dir); repo != nil {
			return repo
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return nil
		}
		dir = parent
	}
}

// At returns the worktree whose top folder is root, or nil.
func At(root string) *Repo {
	gitDir := filepath.Join(root, ".git")
	if linked := readPointer(gitDir, "gitdir: "); linked != "" {
		gitDir = linked
	}
	if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err != nil {
		return nil
	}
	repo := &Repo{Root: root, GitDir: gitDir, CommonDir: gitDir}
	if common := readPointer(filepath.Join(gitDir, "commondir"), ""); common != "" {
		repo.CommonDir = common
	}
	return repo
}

// readPointer reads one of git's files that hold a path, and returns "" for anything else.
func readPointer(file, prefix string) string {
	if info, err := os.Stat(file); err != nil || info.IsDir() { // as it usually is, which this finds sooner than reading
		return ""
	}
	data, _ := os.ReadFile(file) // one that cannot be read holds no path
	path, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !ok || path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return filepath.Clean(path)
}

// Worktree returns git's name for a linked worktree, and "" for the main one.
func (r *Repo) Worktree() string {
	if r.GitDir == r.CommonDir {
		return ""
	}
	return filepath.Base(r.GitDir)
}

// Home returns the folder that outlives every linked worktree: the main
// worktree, or the repository itself if it is bare.
func (r *Repo) Home() string {
	if r.Worktree() == "" {
		return r.Root
	}
	if main := At(filepath.Dir(r.CommonDir)); main != nil && main.GitDir == r.CommonDir {
		return main.Root
	}
	// A submodule keeps its repository elsewhere, and the way back in its configuration.
	main, err := r.Output(context.Background(), "config", "--file", filepath.Join(r.CommonDir, "config"), "core.worktree")
	if err != nil {
		return r.CommonDir
	}
	if filepath.IsAbs(main) {
		return main
	}
	return filepath.Join(r.CommonDir, main)
}

// Sibling returns the repository's worktree of that name, or nil if it is gone.
func (r *Repo) Sibling(worktree string) *Repo {
	switch worktree {
	case r.Worktree():
		return r
	case "":
		return At(r.Home())
	}
	link := readPointer(filepath.Join(r.CommonDir, "worktrees", filepath.Base(worktree), "gitdir"), "")
	if link == "" {
		return nil
	}
	return At(filepath.Dir(link))
}

// Branch returns the branch that is checked out, and "" on a detached HEAD.
func (r *Repo) Branch() string {
	head, _ := os.ReadFile(filepath.Join(r.GitDir, "HEAD")) // At has seen it
	branch, attached := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if !attached {
		return ""
	}
	if branch == ".invalid" { // the references are in a reftable
		branch, _ = r.Output(context.Background(), "branch", "--show-current")
	}
	return branch
}
