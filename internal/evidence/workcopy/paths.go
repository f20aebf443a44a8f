package workcopy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Validate refuses a Code that could lead a write out of the project, or be taken by git for an option.
func (c *Code) Validate() error {
	if !IsObjectID(cmp.Or(c.Head, strings.Repeat("0", 40))) || strings.HasPrefix(string(c.Branch), "-") || c.Head == "" && c.Branch == "" {
		return errors.New("its branch or commit is not one that git could have")
	}
	for i, file := range c.Files {
		if i > 0 && file.Path <= c.Files[i-1].Path {
			return errors.New("its files are out of order")
		}
		if err := checkUncommittedPath(file.Path); err != nil {
			return err
		}
	}
	for _, entry := range c.Staged {
		if entry.ID != "" && (!IsObjectID(entry.ID) || !slices.Contains([]string{plainMode, ExecutableMode, LinkMode, gitlinkMode}, entry.Mode)) {
			return fmt.Errorf("what is staged for %q is not a file", entry.Path)
		}
		if err := checkUncommittedPath(entry.Path); err != nil {
			return err
		}
	}
	return nil
}

// IsObjectID reports whether a text is the full name of a git object.
func IsObjectID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

// checkPath refuses a path outside the project or inside a repository's own folder.
func checkPath(name Name) error {
	given := string(name)
	outside := !filepath.IsLocal(given) || given == "." || given != path.Clean(given) || strings.ContainsRune(given, 0)
	for part := range strings.SplitSeq(filepath.ToSlash(given), "/") {
		outside = outside || namesFolder(part, ".git") || namesFolder(part, "git~1") || namesFolder(part, stagingFolder)
	}
	if outside {
		return fmt.Errorf("the path %q is not inside the project", given)
	}
	return nil
}

// checkUncommittedPath also refuses the store's files, but for those that are meant for committing.
func checkUncommittedPath(name Name) error {
	top, below, _ := strings.Cut(filepath.ToSlash(string(name)), "/")
	if namesFolder(top, ".stateport") && below != "config.toml" && path.Dir(below) != "shared" {
		return fmt.Errorf("the path %q is inside the store", name)
	}
	return checkPath(name)
}

// namesFolder reports whether any file system would take part for that name. Some
// ignore letter case and invisible characters, and Windows drops final dots and spaces.
func namesFolder(part, name string) bool {
	visible := strings.Map(func(r rune) rune {
		if 0x200c <= r && r <= 0x200f || 0x202a <= r && r <= 0x202e || 0x206a <= r && r <= 0x206f || r == 0xfeff {
			return -1
		}
		return r
	}, part)
	return strings.EqualFold(strings.TrimRight(visible, ". "), name)
}

// blockingParent returns the first parent of a path that is a file or a link, or "".
func blockingParent(root string, name Name) Name {
	for i, b := range []byte(name) {
		if b != '/' {
			continue
		}
		info, err := os.Lstat(filepath.Join(root, string(name[:i])))
		if err != nil {
			break
		}
		if !info.IsDir() {
			return name[:i]
		}
	}
	return ""
}
