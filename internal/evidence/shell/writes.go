package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxWrites bounds the files that one line is reported to write.
const maxWrites = 32

// A Write is a file that a line plainly writes, as in "echo x > FILE" or "sed -i s/a/b/ FILE".
type Write struct {
	// Dir is as in [Check], and Name is the file as the command names it.
	Dir, Name string
}

// Path returns the file's path, for a line started in cwd by a user with that home folder.
func (w Write) Path(cwd, home string) string {
	return resolve(resolve(cwd, home, w.Dir), home, w.Name)
}

// noteWrites notes the files that a command gives new text to. A program's
// output that is saved in a file is a log and not an edit, so it is left out.
func (w *walker) noteWrites(stmt *syntax.Stmt, words []word, s *scope) {
	var files []word
	args := values(words)
	switch program(args[0]) {
	case "echo", "printf", "cat":
		for _, redirect := range stmt.Redirs {
			if writesFile(redirect) {
				files = append(files, readWord(redirect.Word))
			}
		}
	case "sed", "perl":
		if slices.ContainsFunc(args[1:], isInPlaceFlag) {
			files = words[1:] // the script is among them, but names no file
		}
	case "cp", "mv":
		files = words[len(words)-1:]
	}
	for _, file := range files {
		isName := file.isLiteral && file.value != "" && !strings.HasPrefix(file.value, "-")
		if isName && !s.unknown && !s.noExec && !isScratch(path.Clean(file.value)) && len(w.line.Writes) < maxWrites {
			w.line.Writes = append(w.line.Writes, Write{Dir: s.dir, Name: file.value})
		}
	}
}

func isInPlaceFlag(arg string) bool {
	letters, _, _ := strings.Cut(arg, ".") // -i.bak
	isShort := strings.HasPrefix(letters, "-") && !strings.HasPrefix(letters, "--") && len(letters) <= len("-0pie")
	return isShort && strings.Contains(letters, "i") || strings.HasPrefix(arg, "--in-place")
}
