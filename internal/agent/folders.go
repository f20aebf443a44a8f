package agent

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/stateport/stateport/internal/agent/lazyjson"
)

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
