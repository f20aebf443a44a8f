package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

const ignoreName = ".gitignore"

func ignoreFile(folder string, names ...string) agent.SettingsFile {
	return agent.SettingsFile{
		Path:  filepath.Join(folder, ignoreName),
		Holds: "hides the new files from git",
		Part: settings.Block{
			Begin: "# stateport:begin",
			End:   "# stateport:end",
			Body:  "# To commit these files, run `stateport setup --scope project`.\n/" + strings.Join(names, "\n/") + "\n",
		},
	}
}

// hide keeps the files that changes create in folder out of git status, with a
// .gitignore that hides itself too. A file that the user had is never hidden,
// and a .gitignore that is there is never edited.
func hide(changes []Change, folder string) []Change {
	var names []string
	for _, c := range changes {
		if name, err := filepath.Rel(folder, c.Path); err == nil && filepath.IsLocal(name) && c.Action() == Create {
			names = append(names, filepath.ToSlash(name))
		}
	}
	ignore := plan(changes[0].Target, ignoreFile(folder, append(names, ignoreName)...), false)
	if len(names) == 0 || ignore.Action() != Create {
		return changes
	}
	return append(changes, ignore)
}

// reveal undoes hide if it hid one of these files.
func reveal(changes []Change, folder string) []Change {
	ignore := plan(changes[0].Target, ignoreFile(folder), true)
	if ignore.Action() != Delete && ignore.Action() != Update {
		return changes
	}
	// Claude Code's local file stays hidden when its shared one is set up.
	if !slices.ContainsFunc(changes, func(c Change) bool { return strings.Contains(string(ignore.Before), "/"+filepath.Base(c.Path)) }) {
		return changes
	}
	return append(changes, ignore)
}
