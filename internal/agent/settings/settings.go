// Package settings adds a part to a file that belongs to someone else, and
// takes it out again. Every other byte stays as it is: comments, order,
// indentation, line ends and a byte-order mark. The package works on content
// and opens no file.
//
// Start with [Part], then pick [JSON], [TOMLTable] or [Block].
package settings

import "bytes"

// Part is what one program keeps in a shared file. Nil content stands for a
// file that does not exist, which is not the same as an empty one.
//
// Adding twice is the same as adding once, and Remove undoes Add exactly. An
// error means that the content cannot be edited safely.
type Part interface {
	Add(content []byte) ([]byte, error)
	Remove(content []byte) ([]byte, error)
}

const byteOrderMark = "\xef\xbb\xbf"

// lineEnd is the line end that the first line of content uses.
func lineEnd(content []byte) string {
	if i := bytes.IndexByte(content, '\n'); i > 0 && content[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// splice returns a copy of content with text in place of content[from:to].
// The result is never nil.
func splice(content []byte, from, to int, text string) []byte {
	out := make([]byte, 0, len(content)+len(text))
	return append(append(append(out, content[:from]...), text...), content[to:]...)
}

// cutLineEnd removes one line end from the end of text.
func cutLineEnd(text []byte) []byte {
	if line, ok := bytes.CutSuffix(text, []byte("\n")); ok {
		return bytes.TrimSuffix(line, []byte("\r"))
	}
	return text
}
