// Package workcopy is the one way in which Stateport changes a user's files. A [Draft] plans a
// change against the files as they are, saves all that it replaces, and checks each file again
// just before replacing it. The [Journal] records the change, so that it can be reversed.
//
// For another machine, [Read] describes a worktree as its commit and the raw bytes of what is
// uncommitted, and [Journal.Restore] makes a worktree the same. A snapshot cannot serve
// there: git's filters change the bytes, and a tree has no permissions.
package workcopy

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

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
	// Ignored lists files that travelled earlier, and that git has since been told to overlook.
	Ignored []Name `json:"ignored,omitempty"`
	// Operation names a merge, rebase or the like that is under way.
	Operation string `json:"operation,omitempty"`

	// stagedOnly holds the paths whose staged content is in no file that travels. Only [Read] sets it.
	stagedOnly map[Name]bool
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

// same compares what git would: of the permissions, only whether the file can be run, which Windows does not keep.
func (f File) same(other File) bool {
	return f.Path == other.Path && f.Sum == other.Sum && f.Link == other.Link &&
		(f.Permissions&0o100 == other.Permissions&0o100 || runtime.GOOS == "windows")
}

// Exists reports whether there is a file or a link at the path.
func (f File) Exists() bool { return f.Sum != "" }

// Mode returns the mode that git gives the file.
func (f File) Mode() string {
	switch {
	case f.Link:
		return LinkMode
	case f.Permissions&0o100 != 0:
		return ExecutableMode
	}
	return plainMode
}

// file returns the uncommitted path's entry, if it has one.
func (c *Code) file(path Name) (File, bool) {
	at, found := slices.BinarySearchFunc(c.Files, path, func(f File, path Name) int { return cmp.Compare(f.Path, path) })
	if !found {
		return File{}, false
	}
	return c.Files[at], true
}

// Read describes the worktree, and changes nothing in it. It passes over the file at the absolute path except.
func Read(ctx context.Context, repo *git.Repo, except string) (*Code, error) {
	status, err := repo.Status(ctx)
	if err != nil {
		return nil, err
	}
	code := &Code{Branch: Name(status.Branch), Head: status.Head}
	code.Operation, _ = Operation(repo)
	changes := slices.DeleteFunc(status.Changes, func(change git.Change) bool {
		return filepath.Join(repo.Root, change.Path) == except || checkUncommittedPath(Name(strings.TrimSuffix(change.Path, "/"))) != nil
	})
	for _, chosen := range code.choose(repo.Root, changes) {
		file, err := Copy(io.Discard, repo.Root, chosen.Path)
		if err != nil {
			return nil, err
		}
		file.IntentToAdd = chosen.IntentToAdd
		code.Files = append(code.Files, file)
	}
	slices.SortFunc(code.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	code.noteStaged(changes)
	return code, nil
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
		if nested := git.At(filepath.Join(root, string(path))); nested != nil || change.Mode == gitlinkMode {
			if nested != nil && nested.Worktree() == "" && change.Unstaged != '.' {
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

// noteStaged leaves out files that do not travel, and those with a conflict.
func (c *Code) noteStaged(changes []git.Change) {
	c.stagedOnly = map[Name]bool{}
	for _, change := range changes {
		if change.Staged == '.' || change.Untracked() {
			continue
		}
		entry := Entry{Path: Name(change.Path)}
		if change.Staged != 'D' {
			entry.Mode, entry.ID, _ = strings.Cut(change.Entry, " ")
		}
		_, travels := c.file(entry.Path)
		if change.Entry != "" && (travels || entry.Mode == gitlinkMode) {
			c.Staged = append(c.Staged, entry)
		}
		if change.Staged != 'D' && (change.Unstaged != '.' || !travels) {
			c.stagedOnly[entry.Path] = true
		}
	}
	slices.SortFunc(c.Staged, func(a, b Entry) int { return cmp.Compare(a.Path, b.Path) })
}

// Copy describes what is at a path below root, and writes its content, or a link's target, to w.
// A folder, and whatever lies beyond a link, count as nothing.
func Copy(w io.Writer, root string, path Name) (File, error) {
	file := File{Path: path}
	if blockingParent(root, path) != "" {
		return file, nil
	}
	full := filepath.Join(root, string(path))
	var content io.Reader
	switch info, err := os.Lstat(full); {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return file, nil
	case err != nil:
		return file, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(full)
		if err != nil {
			return file, err
		}
		file.Link, content = true, strings.NewReader(filepath.ToSlash(target))
	case info.Mode().IsRegular():
		opened, err := os.Open(full)
		if err != nil {
			return file, err
		}
		defer opened.Close()
		file.Permissions, content = info.Mode().Perm(), opened
	default:
		return file, nil
	}
	sum := sha256.New()
	_, err := io.Copy(io.MultiWriter(w, sum), content)
	file.Sum = hex.EncodeToString(sum.Sum(nil))
	return file, err
}

// ReadContent returns what [Copy] would write. The result is never nil.
func ReadContent(root string, path Name) ([]byte, error) {
	content := bytes.NewBuffer([]byte{})
	_, err := Copy(content, root, path)
	return content.Bytes(), err
}

// Sum returns the SHA-256 of content, in hexadecimal.
func Sum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Operation names the merge, rebase or the like that is under way, if one is, and returns when git last took a step in it.
func Operation(repo *git.Repo) (name string, stepped time.Time) {
	for _, known := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisection"},
	} {
		if info, err := os.Lstat(filepath.Join(repo.GitDir, known[0])); err == nil {
			return known[1], info.ModTime()
		}
	}
	return "", time.Time{}
}
