package room

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/internal/text/textdiff"
)

// maxFileSize is more than Stateport ever generates.
const maxFileSize = 512 << 20

// File is a generated file, without its marker. One that begins with a shebang is made executable.
type File struct {
	Name, Content string
}

// Edit is a generated file that someone changed.
type Edit struct {
	Path string
	// Diff leads from the file to what would have been written.
	Diff string
	// Backup is where the file went if it was replaced all the same.
	Backup string
}

// Write puts the files, with their markers, into an existing folder. One that
// was edited, has lost its marker or is a link is returned and left as it is,
// or with force moved aside. The other files are written regardless.
func Write(dir string, files []File, force bool) (edits []Edit, err error) {
	for _, file := range files {
		path, wanted := filepath.Join(dir, file.Name), withMarker([]byte(file.Content))
		current, edited := inspect(path)
		if isJoinOf(current, wanted) {
			continue
		}
		if edited {
			edit := Edit{Path: path}
			if !force {
				edit.Diff = textdiff.Unified(file.Name+" (edited)", file.Name+" (generated)", string(withoutEditorMarks(current)), string(bytes.Join(wanted, nil)))
				edits = append(edits, edit)
				continue
			}
			edit.Backup = backupName(path)
			if err := os.Rename(path, edit.Backup); err != nil {
				return edits, err
			}
			edits = append(edits, edit)
		}
		mode := fs.FileMode(0o600)
		if strings.HasPrefix(file.Content, "#!") {
			mode = 0o700
		}
		if err := atomicfile.Write(path, mode, wanted...); err != nil {
			return edits, err
		}
	}
	removeTemporaries(dir, files)
	return edits, nil
}

func isJoinOf(whole []byte, parts [][]byte) bool {
	for _, part := range parts {
		if !bytes.HasPrefix(whole, part) {
			return false
		}
		whole = whole[len(part):]
	}
	return len(whole) == 0
}

// Edited reports whether Write would refuse to replace the file at path.
func Edited(path string) bool {
	_, edited := inspect(path)
	return edited
}

// inspect returns a file's content, or a line saying what is there instead.
func inspect(path string) (content []byte, edited bool) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false
	case err != nil:
		return fmt.Appendf(nil, "(cannot be read: %v)\n", err), true
	case info.Mode()&fs.ModeSymlink != 0:
		return []byte("(a symbolic link)\n"), true
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return []byte("(not a generated file)\n"), true
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return fmt.Appendf(nil, "(cannot be read: %v)\n", err), true
	}
	return data, !untouched(data)
}

func backupName(path string) string {
	name := path + ".bak"
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprintf("%s.%d.bak", path, n)
	}
}

// removeTemporaries removes what a render that was killed left behind: files
// named as a generated one, with a dot before and digits after.
func removeTemporaries(dir string, files []File) {
	entries, _ := os.ReadDir(dir) // they can wait for the next render
	for _, entry := range entries {
		for _, file := range files {
			digits, ok := strings.CutPrefix(entry.Name(), "."+file.Name)
			if !ok || digits == "" || strings.Trim(digits, "0123456789") != "" {
				continue
			}
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}
