// Package lazyjson picks values out of JSON without decoding the rest.
//
// A transcript is mostly tool output that nobody asks for, in records whose
// fields change type between versions of a client. So nothing here fails: a
// value that is missing, damaged or of another type reads as the zero value.
package lazyjson

import (
	"iter"
	"strconv"
	"time"
)

// Value is the source text of one JSON value. It shares its parent's bytes.
type Value []byte

// Object is the members of a JSON object, each still undecoded.
type Object []member

type member struct{ name, value Value }

// Get returns the member with that name, or nil.
func (o Object) Get(name string) Value {
	for _, m := range o {
		if string(m.name) == name {
			return m.value
		}
	}
	return nil
}

// Text is short for Get(name).Text().
func (o Object) Text(name string) string { return o.Get(name).Text() }

// Object is short for Get(name).Object().
func (o Object) Object(name string) Object { return o.Get(name).Object() }

// All yields the members in order.
func (o Object) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, m := range o {
			if !yield(unquote(m.name), m.value) {
				return
			}
		}
	}
}

// Object splits v into its members. It is nil unless v starts with a whole
// object, which is how a torn record is told from an empty one.
func (v Value) Object() Object {
	rest, ok := v.after('{')
	if !ok {
		return nil
	}
	members := make(Object, 0, 8)
	for {
		if _, closed := rest.after('}'); closed {
			return members
		}
		var name, value Value
		name, rest = rest.next()
		if !name.IsText() {
			return nil
		}
		rest, ok = rest.after(':')
		if !ok {
			return nil
		}
		value, rest = rest.next()
		if value == nil {
			return nil
		}
		members = append(members, member{name[1 : len(name)-1], value})
		rest, _ = rest.after(',')
	}
}

// Items yields the elements of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		rest, more := v.after('[')
		for more {
			var item Value
			item, rest = rest.next()
			if item == nil || !yield(item) {
				return
			}
			rest, more = rest.after(',')
		}
	}
}

// Objects is Items for an array of objects.
func (v Value) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for item := range v.Items() {
			if !yield(item.Object()) {
				return
			}
		}
	}
}

// Texts returns the elements of an array of strings.
func (v Value) Texts() (texts []string) {
	for item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// IsText reports whether v is a string.
func (v Value) IsText() bool { return len(v) >= 2 && v[0] == '"' }

// Text returns the string that v holds.
func (v Value) Text() string {
	if !v.IsText() {
		return ""
	}
	return unquote(v[1 : len(v)-1])
}

// True reports whether v is true.
func (v Value) True() bool { return string(v) == "true" }

// Int returns the whole number that v holds, or nil.
func (v Value) Int() *int {
	n, err := strconv.Atoi(string(v))
	if err != nil {
		return nil
	}
	return &n
}

// Time returns the time that v holds, as in RFC 3339 or as milliseconds since 1970.
func (v Value) Time() time.Time {
	if !v.IsText() {
		const year10000 = 253402300800000 // which JSON cannot hold as a time
		if ms, err := strconv.ParseInt(string(v), 10, 64); err == nil && ms > 0 && ms < year10000 {
			return time.UnixMilli(ms).UTC()
		}
	}
	t, _ := time.Parse(time.RFC3339, v.Text())
	return t
}
