package settings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is a set of entries in a JSON object, which may have comments and
// trailing commas.
type JSON []Entry

// Entry is a member of an object or an item of a list. One that is already
// there is kept as the user has it.
type Entry struct {
	// Path is the keys that lead to the member, or to the item's list.
	Path []string
	// Value is written as encoding/json would write it.
	Value any
	// Is makes the entry an item, and recognises it by its standard JSON.
	Is func(item []byte) bool
	// Group says that the list's items are objects with a list of their own
	// under this key. Value is then a whole group, and Is looks inside each.
	Group string
}

// Add implements [Part].
func (j JSON) Add(content []byte) ([]byte, error) {
	for _, entry := range j {
		var err error
		if content, err = entry.add(content); err != nil {
			return nil, err
		}
	}
	return content, nil
}

// Remove implements [Part].
func (j JSON) Remove(content []byte) ([]byte, error) {
	for _, entry := range slices.Backward(j) {
		for !isBlank(content) {
			doc, err := parseJSON(content)
			if err != nil {
				return nil, err
			}
			trail := entry.find(doc.follow(entry.Path))
			if trail == nil {
				break
			}
			content = doc.remove(trail)
		}
	}
	return content, nil
}

func (e Entry) add(content []byte) ([]byte, error) {
	value, err := json.Marshal(e.Value)
	if err != nil {
		return nil, err
	}
	if isBlank(content) {
		return newDocument(content, e.wrap(e.Path, value)), nil
	}
	doc, err := parseJSON(content)
	if err != nil {
		return nil, err
	}
	trail := doc.follow(e.Path)
	if e.find(trail) != nil {
		return content, nil
	}
	last, reached, missing := trail[len(trail)-1], e.Path[:len(trail)-1], e.Path[len(trail)-1:]
	switch kind := last.Value.Kind(); {
	case len(missing) == 0 && kind == '[':
		return doc.insert(last, "", value), nil
	case len(missing) == 0:
		return nil, fmt.Errorf("%q is not a list", strings.Join(reached, "."))
	case kind != '{':
		return nil, fmt.Errorf("%q is not an object", strings.Join(reached, "."))
	}
	return doc.insert(last, missing[0], e.wrap(missing[1:], value)), nil
}

// wrap puts value in the list and the objects that do not exist yet.
func (e Entry) wrap(keys []string, value []byte) []byte {
	if e.Is != nil {
		value = fmt.Appendf(nil, "[%s]", value)
	}
	for _, key := range slices.Backward(keys) {
		value = fmt.Appendf(nil, "{%q:%s}", key, value)
	}
	return value
}

// find extends the trail along e.Path to the entry, or returns nil.
func (e Entry) find(trail []*hujson.Value) []*hujson.Value {
	if len(trail) <= len(e.Path) {
		return nil
	}
	if e.Is == nil {
		return trail
	}
	for _, item := range items(trail[len(trail)-1]) {
		if e.Group == "" {
			if e.Is(standard(item)) {
				return append(trail, item)
			}
			continue
		}
		group := member(item, e.Group)
		inner := items(group)
		switch i := slices.IndexFunc(inner, func(v *hujson.Value) bool { return e.Is(standard(v)) }); {
		case i >= 0 && len(inner) == 1:
			return append(trail, item)
		case i >= 0:
			return append(trail, item, group, inner[i])
		}
	}
	return nil
}

// member returns the value of an object's key, or nil. Of duplicate keys the
// last counts, as in JavaScript.
func member(v *hujson.Value, key string) *hujson.Value {
	if object, ok := v.Value.(*hujson.Object); ok {
		for i := len(object.Members) - 1; i >= 0; i-- {
			if object.Members[i].Name.Value.(hujson.Literal).String() == key {
				return &object.Members[i].Value
			}
		}
	}
	return nil
}

// items returns the items of v if it is a list.
func items(v *hujson.Value) []*hujson.Value {
	if v == nil || v.Value.Kind() != '[' {
		return nil
	}
	var list []*hujson.Value
	for _, element := range elements(v) {
		list = append(list, element.value)
	}
	return list
}

func standard(v *hujson.Value) []byte {
	clone := v.Clone()
	clone.Minimize()
	return clone.Pack()
}

func isBlank(content []byte) bool {
	return len(bytes.Trim(bytes.TrimPrefix(content, []byte(byteOrderMark)), whitespace)) == 0
}

// Stamped is JSON for a file whose program adds a member of its own, the stamp, when it
// finds none. A new file gets the stamp too, so that removing still leaves nothing.
type Stamped struct {
	JSON
	Stamp Entry
}

// Add implements [Part]. The stamp comes last, which tells the new file from one that held only a stamp before.
func (s Stamped) Add(content []byte) ([]byte, error) {
	if content == nil {
		return append(slices.Clip(s.JSON), s.Stamp).Add(nil)
	}
	return s.JSON.Add(content)
}

// Remove implements [Part].
func (s Stamped) Remove(content []byte) ([]byte, error) {
	if made, err := s.Add(nil); err != nil || bytes.Equal(content, made) {
		return nil, err
	}
	return s.JSON.Remove(content)
}
