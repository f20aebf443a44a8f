package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/sys/atomicfile"
)

// maxFileSize leaves room for ~/.claude.json, which grows to tens of megabytes.
const maxFileSize = 128 << 20

// Change is what setup does to one file.
type Change struct {
	agent.SettingsFile
	Target string
	// Before and After are nil for a file that does not exist.
	Before, After []byte
	// Problem is why the file has to be left alone.
	Problem error

	remove bool
	// dir is the worktree or the home folder that the file was planned for.
	dir string
}

// Action names the effect of a Change.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
	Keep   Action = "keep" // it is as it should be
	Skip   Action = "skip" // see Change.Problem
)

// Action returns the effect of c.
func (c Change) Action() Action {
	switch {
	case c.Problem != nil:
		return Skip
	case c.Before == nil && c.After != nil:
		return Create
	case c.Before != nil && c.After == nil:
		return Delete
	case bytes.Equal(c.Before, c.After):
		return Keep
	}
	return Update
}

// Snippet is Stateport's part of the file, for the user to add or remove by hand.
func (c Change) Snippet() string {
	text, _ := c.Part.Add(nil) // only content can be refused
	return string(text)
}

func plan(target string, file agent.SettingsFile, remove bool) Change {
	c := Change{SettingsFile: file, Target: target, remove: remove}
	c.Before, c.Problem = read(c.Path)
	if c.Problem != nil {
		return c
	}
	if remove {
		c.After, c.Problem = c.Part.Remove(c.Before)
	} else {
		c.After, c.Problem = c.Part.Add(c.Before)
	}
	if c.Action() == Delete && isLink(c.Path) {
		c.After = emptyFile(c.Path) // setup never made a link, so it leaves none dangling
	}
	if info, err := os.Stat(c.Path); err == nil && info.Mode()&0o200 == 0 && c.Action() != Keep && c.Problem == nil {
		c.Problem = errors.New("it is read-only")
	}
	return c
}

func emptyFile(path string) []byte {
	if filepath.Ext(path) == ".json" {
		return []byte("{}\n")
	}
	return []byte{}
}

// read returns nil for a file that does not exist.
func read(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && isLink(path):
		return nil, errors.New("it is a link to a file that does not exist")
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileSize>>20)
	}
	return os.ReadFile(path)
}

// Apply makes the changes, and brings each up to date with what happened. One
// that fails does not stop the others; the error names all that were skipped.
func Apply(changes []Change) error {
	var problems []error
	for i, planned := range changes {
		// The host may have written the file since, or two paths may be links to one file.
		c := plan(planned.Target, planned.SettingsFile, planned.remove)
		switch c.Action() {
		case Create, Update:
			c.Problem = write(c.Path, c.After)
		case Delete:
			c.Problem = deleteFile(c.Path, planned.dir)
		}
		changes[i] = c
		if c.Problem != nil {
			problems = append(problems, fmt.Errorf("%s was left alone: %w", c.Path, c.Problem))
		}
	}
	return errors.Join(problems...)
}

// write keeps a file's mode, and a link that leads to it.
func write(path string, content []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		return atomicfile.Write(path, 0o644, content)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	return atomicfile.Write(path, info.Mode().Perm(), content)
}

// deleteFile also deletes a host's folders in dir that held nothing else.
func deleteFile(path, dir string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	hidden := filepath.Clean(dir) + string(filepath.Separator) + "."
	for folder := filepath.Dir(path); strings.HasPrefix(folder, hidden) && !isLink(folder); folder = filepath.Dir(folder) {
		_ = os.Remove(folder) // fails unless it is empty
	}
	return nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
