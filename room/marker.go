package room

import (
	"bytes"
	"crypto/sha256"
	"fmt"
)

// withMarker returns the parts of a file with its marker, which is the first line, or
// under a shebang the second. They share the content's memory, since a page can be large.
func withMarker(content []byte) [][]byte {
	shebang, rest := cutShebang(content)
	return [][]byte{shebang, marker(shebang, rest), rest}
}

func marker(shebang, rest []byte) []byte {
	sum := sha256.New()
	sum.Write(shebang)
	sum.Write(rest)
	if len(shebang) > 0 {
		return fmt.Appendf(nil, "# Stateport generated: sha256=%x\n", sum.Sum(nil))
	}
	return fmt.Appendf(nil, "<!-- Stateport generated: sha256=%x -->\n", sum.Sum(nil))
}

// untouched reports whether a file still has a marker that matches the rest of it.
// What an editor or a checkout does to a file that nobody edited does not count.
func untouched(file []byte) bool { return matches(file) || matches(withoutEditorMarks(file)) }

func matches(file []byte) bool {
	shebang, rest := cutShebang(file)
	end := bytes.IndexByte(rest, '\n') + 1
	return bytes.Equal(rest[:end], marker(shebang, rest[end:]))
}

// withoutEditorMarks undoes a byte-order mark and Windows line ends.
func withoutEditorMarks(file []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(file, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

func cutShebang(content []byte) (shebang, rest []byte) {
	if !bytes.HasPrefix(content, []byte("#!")) {
		return nil, content
	}
	end := bytes.IndexByte(content, '\n') + 1
	return content[:end], content[end:]
}
