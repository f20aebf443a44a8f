package agent

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// User is where a user's hosts keep their files.
type User struct {
	Home   string
	Getenv func(string) string
}

// ProcessUser returns the user that this process runs for.
func ProcessUser() User {
	home, _ := os.UserHomeDir() // without one, nothing is found below it
	return User{Home: home, Getenv: os.Getenv}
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

// NamedFolders returns the folders that a setting names, in the user's file of settings or in the
// project's, which is given from its root. A relative folder is one below each root.
func (s Search) NamedFolders(userFile, projectFile string, setting ...string) (folders []string) {
	general := settingIn(userFile, setting)
	for _, root := range s.Roots {
		own := ""
		if root != "" {
			own = settingIn(filepath.Join(root, projectFile), setting)
		}
		for _, folder := range []string{general, own} {
			if folder = Resolve(root, s.Expand(folder)); folder != root && filepath.IsAbs(folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// Expand puts the home folder in place of a leading "~".
func (u User) Expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(u.Home, rest)
	}
	return path
}

// settingIn returns a text from a file of JSON, which may have comments. A file that cannot be read has none.
func settingIn(path string, setting []string) string {
	data, _ := hujson.Standardize(contentOf(path))
	value := lazyjson.Value(data)
	for _, name := range setting {
		value = value.Object().Get(name)
	}
	return value.Text()
}

// contentOf returns nothing for a file that cannot be read, is huge or is no regular file.
func contentOf(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxRecord {
		return nil
	}
	data, _ := os.ReadFile(path)
	return withoutBOM(data)
}
