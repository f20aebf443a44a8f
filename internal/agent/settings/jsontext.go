package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// This file edits JSON as text, at the offsets that the parser gives.
//
// Removing an entry must also remove the objects and lists that were made for
// it, and keep those that the user had left empty. Layout tells them apart, so
// nothing has to be remembered elsewhere: one that we make closes on a line of
// its own, and one that was empty closes right after its last element.

const whitespace = " \t\r\n"

// maxDepth is far above any real settings file, and keeps the parser's
// recursion off the end of the stack.
const maxDepth = 10_000

type jsonDocument struct {
	text []byte
	root hujson.Value
}

// element is a member or an item. For an item, first and value are the same.
type element struct{ first, value *hujson.Value }

func parseJSON(content []byte) (*jsonDocument, error) {
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text")
	}
	// A last line with no line feed is left with half an ending when a file is converted to CRLF.
	if bytes.Count(bytes.TrimSuffix(content, []byte("\r")), []byte("\r")) != bytes.Count(content, []byte("\r\n")) {
		return nil, errors.New("it has lines that end in a carriage return alone")
	}
	if nesting(content) > maxDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	source := content
	if bytes.HasPrefix(content, []byte(byteOrderMark)) {
		source = splice(content, 0, len(byteOrderMark), "   ") // keeps the offsets
	}
	// The parser wants a line end after a final comment.
	root, err := hujson.Parse(splice(source, len(source), len(source), "\n"))
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return &jsonDocument{content, root}, nil
}

// nesting estimates the depth of content, counting brackets in strings too.
func nesting(content []byte) (deepest int) {
	depth := 0
	for _, c := range content {
		switch c {
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

// newDocument writes object into a missing or blank file. A blank line after
// it says that the file was there before.
func newDocument(blank, object []byte) []byte {
	eol := lineEnd(blank)
	text := layOut(object, eol, "", "  ") + eol
	if blank != nil {
		text += eol
	}
	return splice(blank, len(blank), len(blank), text)
}

// follow returns the root and the value of each key in turn, as far as they exist.
func (d *jsonDocument) follow(path []string) []*hujson.Value {
	trail := []*hujson.Value{&d.root}
	for _, key := range path {
		next := member(trail[len(trail)-1], key)
		if next == nil {
			break
		}
		trail = append(trail, next)
	}
	return trail
}

// insert adds value at the end of a list, or of an object if there is a key.
func (d *jsonDocument) insert(container *hujson.Value, key string, value []byte) []byte {
	eol, unit, closer := lineEnd(d.text), d.indentUnit(), container.EndOffset-1
	if key != "" {
		key = fmt.Sprintf("%q: ", key)
	}
	onNewLine := func(indent string) string { return eol + indent + key + layOut(value, eol, indent, unit) }
	isWord := key == "" && value[0] == '"'

	all := elements(container)
	if len(all) == 0 {
		if isWord && closer == container.StartOffset+1 {
			return splice(d.text, closer, closer, string(value))
		}
		return splice(d.text, closer, closer, onNewLine(d.indentAt(closer)+unit))
	}

	// The new element goes below any comment that follows the last one.
	last := all[len(all)-1]
	at := len(bytes.TrimRight(d.text[:closer], whitespace))
	text := onNewLine(d.indentAt(last.first.StartOffset))
	if !bytes.Contains(last.first.BeforeExtra, []byte("\n")) {
		text = onNewLine(d.indentAt(last.first.StartOffset) + unit)
		if isWord && at == last.value.EndOffset {
			text = " " + string(value)
		}
	}
	if d.commaAfter(last.value) >= 0 {
		return splice(d.text, at, at, text+",")
	}
	return splice(splice(d.text, at, at, text), last.value.EndOffset, last.value.EndOffset, ",")
}

// remove takes out the last value of a trail from the root, with whatever was
// made only to hold it.
func (d *jsonDocument) remove(trail []*hujson.Value) []byte {
	if len(trail) == 1 {
		return d.removeRoot()
	}
	target, container := trail[len(trail)-1], trail[len(trail)-2]
	if d.wasMade(container) {
		return d.remove(trail[:len(trail)-1])
	}
	all := elements(container)
	i := slices.IndexFunc(all, func(e element) bool { return e.value == target })
	text, comma := d.text, d.commaAfter(target)
	if comma >= 0 {
		text = splice(text, comma, comma+1, "")
	}
	text = splice(text, startWithIndent(all[i].first, text[target.EndOffset:]), target.EndOffset, "")
	if comma < 0 && i > 0 {
		comma = d.commaAfter(all[i-1].value)
		text = splice(text, comma, comma+1, "")
	}
	return text
}

func (d *jsonDocument) removeRoot() []byte {
	before, after := d.text[:d.root.StartOffset], d.text[d.root.EndOffset:]
	switch {
	case !isBlank(before) || !isBlank(after):
		return splice(d.text, d.root.StartOffset, d.root.EndOffset, "{}")
	case bytes.Count(after, []byte("\n")) > 1:
		return splice(before, 0, 0, "")
	}
	return nil
}

// wasMade reports whether container has one element, no comment, and the
// layout of one that we made.
func (d *jsonDocument) wasMade(container *hujson.Value) bool {
	all := elements(container)
	if len(all) != 1 {
		return false
	}
	after := d.text[all[0].value.EndOffset : container.EndOffset-1]
	return isBlank(all[0].first.BeforeExtra) && isBlank(after) && bytes.Contains(after, []byte("\n"))
}

// startWithIndent returns where v starts, counting the line end and indentation
// before it, unless that line end keeps what follows v out of a comment.
func startWithIndent(v *hujson.Value, following []byte) int {
	kept := cutLineEnd(bytes.TrimRight(v.BeforeExtra, " \t"))
	restOfLine, _, _ := bytes.Cut(following, []byte("\n"))
	if _, err := hujson.Parse(splice(kept, len(kept), len(kept), "0")); err != nil && !isBlank(restOfLine) {
		return v.StartOffset
	}
	return v.StartOffset - len(v.BeforeExtra) + len(kept)
}

// commaAfter returns the offset of the comma that follows v, or -1.
func (d *jsonDocument) commaAfter(v *hujson.Value) int {
	if at := v.EndOffset + len(v.AfterExtra); d.text[at] == ',' {
		return at
	}
	return -1
}

// indentAt returns the indentation of the line that holds offset.
func (d *jsonDocument) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *jsonDocument) indentUnit() string {
	if top := elements(&d.root); len(top) > 0 {
		if unit := d.indentAt(top[0].first.StartOffset); unit != "" {
			return unit
		}
	}
	return "  "
}

func elements(container *hujson.Value) []element {
	var all []element
	switch v := container.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			all = append(all, element{&v.Members[i].Name, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i := range v.Elements {
			all = append(all, element{&v.Elements[i], &v.Elements[i]})
		}
	}
	return all
}

func layOut(value []byte, eol, indent, unit string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, value, indent, unit) // value comes from json.Marshal
	return strings.ReplaceAll(out.String(), "\n", eol)
}
