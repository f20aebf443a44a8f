package shell

import (
	"path"
	"path/filepath"
	"strings"
)

// folderFlags lists the flags with which a program works in another folder.
var folderFlags = map[string]string{
	"make": "-C --directory", "gmake": "-C --directory", "ninja": "-C", "go": "-C", "cargo": "-C --manifest-path",
	"npm": "--prefix -C", "pnpm": "-C --dir", "yarn": "--cwd", "bun": "--cwd", "mise": "-C --cd",
	"just": "-d --working-directory -f --justfile", "task": "-d --dir", "mvn": "-f --file", "mvnw": "-f --file",
	"gradle": "-p --project-dir", "gradlew": "-p --project-dir", "tsc": "-p --project", "ctest": "--test-dir",
	"jest": "--rootDir", "vitest": "--root -r --dir", "pytest": "--rootdir",
}

// launcherFolderFlags are those with which env, uv and the like start a program in another folder.
const launcherFolderFlags = "-C --chdir --directory --project --prefix --cwd --dir --cd"

// Folder returns the folder that the check ran in, for a line started in cwd
// by a user with that home folder.
func (c Check) Folder(cwd, home string) string { return resolve(cwd, home, c.Dir) }

// Targets returns the paths that the check's arguments point it at, resolved as in
// [Check.Folder]. It works in the folders; the others are arguments that may be paths.
func (c Check) Targets(cwd, home string) (folders, others []string) {
	dir := c.Folder(cwd, home)
	for i := range c.launch {
		if folder, ok := flagValue(c.launch, i, launcherFolderFlags); ok {
			dir = resolve(dir, home, folder)
			folders = append(folders, dir)
		}
	}
	for i, arg := range c.Tool {
		folder, isFolder := flagValue(c.Tool, i, folderFlags[c.Program()])
		switch {
		case isFolder:
			folders = append(folders, resolve(dir, home, folder))
		case i == 0 && isTool(c.Tool): // a known program may be installed anywhere
		case !strings.Contains(arg, "=") && strings.ContainsAny(arg, `/\`) || arg == "..":
			file, _, _ := strings.Cut(arg, "::")
			others = append(others, resolve(dir, home, strings.TrimSuffix(file, "...")))
		}
	}
	return folders, others
}

// flagValue returns the value that args[i] gives to one of the flags, as in "-C dir", "--dir=dir" or "-Cdir".
func flagValue(args []string, i int, flags string) (string, bool) {
	arg := args[i]
	flag, value, hasValue := strings.Cut(arg, "=")
	switch {
	case i > 0 && IsOneOf(args[i-1], flags):
		return arg, true
	case hasValue && IsOneOf(flag, flags):
		return value, true
	case len(arg) > 2 && IsOneOf(arg[:2], flags):
		return arg[2:], true
	}
	return "", false
}

func resolve(cwd, home, name string) string {
	if rest, ok := strings.CutPrefix(name, "~"); ok {
		return filepath.Join(home, rest)
	}
	// Git Bash calls C:\dev "/c/dev".
	folder := name + "/"
	if hasDrive(cwd) && len(folder) > 2 && folder[0] == '/' && folder[2] == '/' {
		name = strings.ToUpper(folder[1:2]) + ":" + folder[2:]
	}
	if isAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(cwd, name)
}

func isAbs(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) || hasDrive(name) }

func hasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}
