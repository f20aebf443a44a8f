package settings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Block is text between two marker lines. It goes at the end of a file, and
// an older one is refreshed where it stands.
type Block struct {
	Begin, End string
	// Body is whole lines, each ending in "\n".
	Body string
}

// span is a range of bytes in a file.
type span struct{ from, to int }

// Add implements [Part].
func (b Block) Add(content []byte) ([]byte, error) {
	found, err := b.find(content)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return b.appendTo(content), nil
	}
	at := found[0]
	return splice(content, at.from, at.to, b.text(lineEnd(content[at.from:]))), nil
}

// Remove implements [Part].
func (b Block) Remove(content []byte) ([]byte, error) {
	found, err := b.find(content)
	for _, span := range slices.Backward(found) {
		content = cutBlock(content, span)
	}
	return content, err
}

func (b Block) text(eol string) string {
	return strings.ReplaceAll(b.Begin+"\n"+b.Body+b.End, "\n", eol)
}

// appendTo leaves cutBlock what it needs to restore the file: the blank line
// is missing only in a new file, and the last line end only if it was before.
func (b Block) appendTo(content []byte) []byte {
	eol, end := lineEnd(content), len(content)
	switch {
	case content == nil:
		return []byte(b.text(eol) + eol)
	case end == 0 || content[end-1] == '\n':
		return splice(content, end, end, eol+b.text(eol)+eol)
	default:
		return splice(content, end, end, eol+eol+b.text(eol))
	}
}

func cutBlock(content []byte, at span) []byte {
	before := content[:at.from]
	_, after, ended := bytes.Cut(content[at.to:], []byte("\n"))
	if len(before) == 0 && len(after) == 0 {
		return nil
	}
	eol := []byte(lineEnd(content[at.from:]))
	if above := bytes.TrimSuffix(before, eol); len(above) == 0 || above[len(above)-1] == '\n' {
		before = above
	}
	if !ended {
		before = bytes.TrimSuffix(before, eol)
	}
	return splice(before, len(before), len(before), string(after))
}

// find returns each block, from its first marker to the end of its second.
func (b Block) find(content []byte) ([]span, error) {
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text")
	}
	var found []span
	offset, number, begin, beginLine := 0, 0, 0, 0
	for line := range bytes.Lines(content) {
		number++
		switch text := string(bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))); {
		case text == b.Begin && beginLine == 0:
			begin, beginLine = offset+bytes.Index(line, []byte(text)), number
		case text == b.End && beginLine != 0:
			found = append(found, span{begin, offset + bytes.Index(line, []byte(text)) + len(text)})
			beginLine = 0
		case text == b.Begin || text == b.End:
			return nil, fmt.Errorf("line %d: %s is out of place", number, text)
		}
		offset += len(line)
	}
	if beginLine != 0 {
		return nil, fmt.Errorf("line %d: %s has no %s after it", beginLine, b.Begin, b.End)
	}
	return found, nil
}
