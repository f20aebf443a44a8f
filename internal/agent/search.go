package agent

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// User is where a user's hosts keep their files.
type User struct {
	Home   string
	Getenv func(string) string
}

// Folder returns the folder that the variable names, or else that path below the home folder.
func (u User) Folder(variable string, path ...string) string {
	return cmp.Or(u.Getenv(variable), filepath.Join(u.Home, filepath.Join(path...)))
}

// Filer is a host that notes a conversation's folder beside its transcript, and not in it.
type Filer interface {
	// Folder returns the folder in which a conversation began, or "".
	Folder(transcript string) string
}

// Folder is [Filer.Folder] for any host.
func Folder(host Host, transcript string) string {
	if filer, ok := host.(Filer); ok {
		return filer.Folder(transcript)
	}
	return BeganIn(host, transcript)
}

// AnyRoot is the root with which a Search asks for the transcripts of every project.
const AnyRoot = ""

// Search asks for a project's transcripts.
type Search struct {
	User
	Roots []string // the project's folder, by each name it goes by
	Since time.Time
}

// Recent returns the files under dir that match pattern and are new enough.
func (s Search) Recent(dir, pattern string) []string {
	return slices.DeleteFunc(Glob(dir, pattern), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.ModTime().Before(s.Since)
	})
}

// Covers reports whether dir is in the project.
func (s Search) Covers(dir string) bool {
	return slices.ContainsFunc(s.Roots, func(root string) bool {
		rel, err := filepath.Rel(root, dir)
		return root == AnyRoot || err == nil && filepath.IsLocal(rel)
	})
}

// Select keeps the conversations that began in the project.
func (s Search) Select(host Host, paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		session := peek(host, path, func(session Session) bool { return session.Dir != "" })
		return session.Subagent || !s.Covers(session.Dir)
	})
}

// FolderPattern matches the names that a host may make of root, and of the folders
// below it, by putting a dash for each character that is no letter or digit. It stops at the
// first character whose spelling is uncertain, and short of the length at which hosts abbreviate.
func FolderPattern(root string) string {
	var pattern strings.Builder
	for _, c := range root {
		switch {
		case c > '~' || pattern.Len() == 150:
			return pattern.String() + "*"
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
			pattern.WriteRune(c)
		default:
			pattern.WriteByte('?')
		}
	}
	return pattern.String() + "*"
}

// Glob returns the paths under dir that match pattern. dir is taken literally.
func Glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // a malformed pattern matches nothing
	for i, path := range paths {
		paths[i] = filepath.Join(dir, filepath.FromSlash(path))
	}
	return paths
}
