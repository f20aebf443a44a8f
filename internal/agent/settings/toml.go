package settings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// TOMLTable is the table [Parent.Name], kept between two comments. A table of
// that name that the user wrote counts as present, and is never removed.
type TOMLTable struct {
	// Parent and Name are bare keys.
	Parent, Name string
	// Body is the table's keys, as whole lines.
	Body string
}

func (t TOMLTable) block() Block {
	return Block{
		Begin: "# " + t.Name + ":begin",
		End:   "# " + t.Name + ":end",
		Body:  t.header() + "\n" + t.Body,
	}
}

func (t TOMLTable) header() string { return "[" + t.Parent + "." + t.Name + "]" }

// Add implements [Part].
func (t TOMLTable) Add(content []byte) ([]byte, error) {
	_, present, err := t.decode(content)
	if err != nil || present {
		return content, err
	}
	edited, err := t.block().Add(content)
	if err != nil {
		return nil, err
	}
	if !t.onlyTableDiffers(edited, content) {
		return nil, fmt.Errorf("%s is written in a form that %s cannot be added to", t.Parent, t.header())
	}
	return edited, nil
}

// Remove implements [Part].
func (t TOMLTable) Remove(content []byte) ([]byte, error) {
	_, present, err := t.decode(content)
	if err != nil || !present {
		return content, err
	}
	found, err := t.block().find(content)
	if err != nil || len(found) == 0 {
		return content, err
	}
	at := found[len(found)-1]
	if edited := cutBlock(content, at); t.onlyTableDiffers(content, edited) {
		return edited, nil
	}
	// A program that appends a table puts it above the file's last comment,
	// which is our end marker.
	if edited := t.cutOwnLines(content, at); t.onlyTableDiffers(content, edited) {
		return edited, nil
	}
	return nil, fmt.Errorf("%s is mixed with other settings", t.header())
}

func (t TOMLTable) cutOwnLines(content []byte, at span) []byte {
	own := strings.Split(t.block().text("\n"), "\n")
	lines := slices.Collect(strings.Lines(string(content[at.from:at.to])))
	lines = lines[:len(lines)-1]
	for len(lines) > 0 && slices.Contains(own, strings.TrimSpace(lines[0])) {
		lines = lines[1:]
	}
	return splice(content, at.from, at.to, strings.TrimSpace(strings.Join(lines, "")))
}

// onlyTableDiffers asks the parser, because what looks like a header or a
// marker may be part of a multi-line string.
func (t TOMLTable) onlyTableDiffers(with, without []byte) bool {
	a, inA, errA := t.decode(with)
	b, inB, errB := t.decode(without)
	return errA == nil && errB == nil && inA && !inB && bytes.Equal(a, b)
}

// decode reports whether content has the table, and gives all its other
// settings in a canonical form.
func (t TOMLTable) decode(content []byte) (others []byte, present bool, err error) {
	document := map[string]any{}
	if err := toml.Unmarshal(bytes.TrimPrefix(content, []byte(byteOrderMark)), &document); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return nil, false, fmt.Errorf("it is not valid TOML: line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return nil, false, fmt.Errorf("it is not valid TOML: %w", err)
	}
	if parent, ok := document[t.Parent].(map[string]any); ok {
		_, present = parent[t.Name]
		delete(parent, t.Name)
		if len(parent) == 0 {
			delete(document, t.Parent)
		}
	}
	others, err = toml.Marshal(document)
	return others, present, err
}
