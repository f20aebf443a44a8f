package projects

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// list is the path of a file with an entry on each line. Entries are only ever
// appended, each in one write, so processes need not take turns.
type list string

func (l list) text() string {
	content, _ := os.ReadFile(string(l)) // one that cannot be read is empty
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return string(content)
}

func (l list) lines() []string { return strings.FieldsFunc(l.text(), isLineEnd) }

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

// add reports whether the entry was saved.
func (l list) add(entry string) bool {
	if l == "" || strings.ContainsFunc(entry, isLineEnd) || os.MkdirAll(filepath.Dir(string(l)), 0o700) != nil {
		return false
	}
	if text := l.text(); text != "" && !strings.HasSuffix(text, "\n") { // as an editor may leave it
		entry = "\n" + entry
	}
	file, err := os.OpenFile(string(l), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return false
	}
	_, err = file.WriteString(entry + "\n")
	return errors.Join(err, file.Close()) == nil
}
