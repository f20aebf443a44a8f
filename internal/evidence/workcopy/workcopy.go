// Package workcopy describes a worktree's code as its commit and the raw bytes
// of what is uncommitted, and makes another worktree the same. Start with [Read] and [Restore].
//
// A snapshot cannot serve here: git's filters change the bytes, and a tree has no permissions.
package workcopy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/stateport/stateport/internal/sys/git"
)

// What is past a limit stays behind, the largest files first.
const (
	maxFiles    = 20_000
	maxFileSize = 100 << 20
	maxContent  = 256 << 20
)

// Code is a worktree's commit, and how its files and index differ from that.
type Code struct {
	// Branch is empty on a detached HEAD, and Head before the first commit.
	Branch Name   `json:"branch,omitempty"`
	Head   string `json:"head,omitempty"`
	// Files is sorted by path.
	Files  []File  `json:"files,omitempty"`
	Staged []Entry `json:"staged,omitempty"`
	// TooLarge and Nested are changed paths that Files leaves out. Nested ones are other repositories.
	TooLarge []Name `json:"too_large,omitempty"`
	Nested   []Name `json:"nested,omitempty"`
	// Ignored lists files that travelled earlier, and that git has since been told to ignore.
	Ignored []Name `json:"ignored,omitempty"`
	// Operation names a merge, rebase or the like that is under way.
	Operation string `json:"operation,omitempty"`
}

// File is an uncommitted path. One that was deleted has no Sum.
type File struct {
	Path Name `json:"path"`
	// Sum is the SHA-256 of its content, or of a link's target.
	Sum         string      `json:"sum,omitempty"`
	Link        bool        `json:"link,omitempty"`
	Permissions fs.FileMode `json:"permissions,omitempty"`
	// IntentToAdd is set by `git add -N`.
	IntentToAdd bool `json:"intent_to_add,omitempty"`
}

// Entry is a staged path, in git's terms. A staged deletion has no ID.
type Entry struct {
	Path Name   `json:"path"`
	Mode string `json:"mode,omitempty"`
	ID   string `json:"id,omitempty"`
}

// Name is a path or a branch. It need not be UTF-8, so JSON holds it with percent escapes.
type Name string

// MarshalText implements encoding.TextMarshaler.
func (n Name) MarshalText() ([]byte, error) { return []byte(url.PathEscape(string(n))), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(text []byte) error {
	name, err := url.PathUnescape(string(text))
	*n = Name(name)
	return err
}

// Strings returns the names as plain strings.
func Strings(names []Name) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = string(name)
	}
	return all
}

// Same reports whether two worktrees hold the same code, as far as it travels.
func (c *Code) Same(other *Code) bool {
	return other != nil && c.Branch == other.Branch && c.Head == other.Head &&
		slices.EqualFunc(c.Files, other.Files, File.same) && slices.Equal(c.Staged, other.Staged)
}

// same compares what git would: of the permissions, only whether the file can be run.
func (f File) same(other File) bool {
	return f.Path == other.Path && f.Sum == other.Sum && f.Link == other.Link && f.Permissions&0o100 == other.Permissions&0o100
}

// file returns the uncommitted path's entry, if it has one.
func (c *Code) file(path Name) (File, bool) {
	if c == nil {
		return File{}, false
	}
	at, found := slices.BinarySearchFunc(c.Files, path, func(f File, path Name) int { return cmp.Compare(f.Path, path) })
	if !found {
		return File{}, false
	}
	return c.Files[at], true
}

// Read describes the worktree, and changes nothing in it. It passes over the file at
// the absolute path except, and hands each other file's content to keep, if that is set.
func Read(ctx context.Context, repo *git.Repo, except string, keep func(sum string, content []byte)) (*Code, error) {
	status, err := repo.Status(ctx)
	if err != nil {
		return nil, err
	}
	code := &Code{Branch: Name(status.Branch), Head: status.Head, Operation: operation(repo)}
	changes := slices.DeleteFunc(status.Changes, func(change git.Change) bool {
		return filepath.Join(repo.Root, change.Path) == except || checkUncommittedPath(Name(strings.TrimSuffix(change.Path, "/"))) != nil
	})
	files := code.choose(repo.Root, changes)
	for _, chosen := range files {
		file, content, err := readFile(repo.Root, chosen.Path)
		if err != nil {
			return nil, err
		}
		if file.Sum != "" && keep != nil {
			keep(file.Sum, content)
		}
		file.IntentToAdd = chosen.IntentToAdd
		code.Files = append(code.Files, file)
	}
	slices.SortFunc(code.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return code, code.readStaged(ctx, repo, changes)
}

// NoteIgnored fills in Ignored from the code that the worktree held earlier, so
// that another machine does not take those files for deleted.
func (c *Code) NoteIgnored(ctx context.Context, repo *git.Repo, earlier *Code) {
	gone := Strings(earlier.Ignored)
	for _, file := range earlier.Files {
		if _, listed := c.file(file.Path); !listed && file.Sum != "" {
			gone = append(gone, string(file.Path))
		}
	}
	if len(gone) == 0 {
		return
	}
	listing, _ := repo.Output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") // without it they count as deleted
	ignored := map[string]bool{}
	for _, name := range git.Split(listing) {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	for _, name := range gone {
		if _, err := os.Lstat(filepath.Join(repo.Root, name)); err != nil {
			continue
		}
		for parent := name; parent != "."; parent = path.Dir(parent) {
			if ignored[parent] {
				c.Ignored = append(c.Ignored, Name(name))
				break
			}
		}
	}
}

// choose returns the changed paths that travel, and notes the others.
func (c *Code) choose(root string, changes []git.Change) (files []File) {
	sizes := map[Name]int64{}
	var candidates []File
	for _, change := range changes {
		path := Name(strings.TrimSuffix(change.Path, "/"))
		if _, seen := sizes[path]; seen {
			continue // git lists a path twice after `git rm --cached`
		}
		if nested := git.At(filepath.Join(root, string(path))); nested != nil {
			if nested.Worktree() == "" {
				c.Nested = append(c.Nested, path)
			}
			continue
		}
		sizes[path] = 0
		if info, err := os.Lstat(filepath.Join(root, string(path))); err == nil && info.Mode().IsRegular() {
			sizes[path] = info.Size()
		}
		candidates = append(candidates, File{Path: path, IntentToAdd: change.Staged == '.' && change.Unstaged == 'A'})
	}
	slices.SortStableFunc(candidates, func(a, b File) int { return cmp.Compare(sizes[a.Path], sizes[b.Path]) })
	var total int64
	for i, file := range candidates {
		total += sizes[file.Path]
		if i >= maxFiles || sizes[file.Path] > maxFileSize || total > maxContent {
			c.TooLarge = append(c.TooLarge, file.Path)
		} else {
			files = append(files, file)
		}
	}
	return files
}

// readStaged leaves out paths that do not travel, and those with a conflict.
func (c *Code) readStaged(ctx context.Context, repo *git.Repo, changes []git.Change) error {
	staged := map[Name]bool{}
	for _, change := range changes {
		if _, travels := c.file(Name(change.Path)); travels && change.Staged != '.' && !change.Untracked() {
			staged[Name(change.Path)] = true
		}
	}
	if len(staged) == 0 {
		return nil
	}
	listing, err := repo.Output(ctx, "ls-files", "-z", "--stage")
	for _, line := range git.Split(listing) {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); staged[Name(path)] && fields[2] == "0" {
			c.Staged = append(c.Staged, Entry{Path: Name(path), Mode: fields[0], ID: fields[1]})
		}
		delete(staged, Name(path))
	}
	for path := range staged {
		c.Staged = append(c.Staged, Entry{Path: path})
	}
	slices.SortFunc(c.Staged, func(a, b Entry) int { return cmp.Compare(a.Path, b.Path) })
	return err
}

// readFile describes what is at a path below root. A folder, and whatever lies beyond a link, count as nothing.
func readFile(root string, path Name) (file File, content []byte, err error) {
	file.Path = path
	if blockingParent(root, path) != "" {
		return file, nil, nil
	}
	full := filepath.Join(root, string(path))
	info, err := os.Lstat(full)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return file, nil, nil
	case err != nil:
		return file, nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(full)
		file.Link, content = true, []byte(filepath.ToSlash(target))
	case info.Mode().IsRegular():
		file.Permissions = info.Mode().Perm()
		content, err = os.ReadFile(full)
	default:
		return file, nil, nil
	}
	file.Sum = Sum(content)
	return file, content, err
}

// Sum returns the SHA-256 of content, in hexadecimal.
func Sum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func operation(repo *git.Repo) string {
	for _, known := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisection"},
	} {
		if _, err := os.Lstat(filepath.Join(repo.GitDir, known[0])); err == nil {
			return known[1]
		}
	}
	return ""
}
