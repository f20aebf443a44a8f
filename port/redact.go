package port

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stateport/stateport/timeline"
)

// redact passes every text of a document through a function: those that
// [timeline.Event.Texts] lists, and whatever is in members that this version does not know.
func (d *document) redact(redact func(string) string) error {
	for i, m := range d.header {
		if m.key == "title" || !slices.Contains(jsonKeys[timeline.Port](), m.key) {
			d.header[i].value = redactJSON(m.value, redact)
		}
	}
	return d.rewrite(func(_ int, event *object) error {
		var decoded timeline.Event
		if err := json.Unmarshal(encode(*event), &decoded); err != nil {
			return err
		}
		free := map[string]bool{}
		for _, text := range decoded.Texts() {
			free[*text] = true
		}
		var command object
		if c := decoded.Command; c != nil && redact(c.Line) != c.Line && event.get("command", &command) {
			command.remove("args") // they repeat the line
			event.set("command", command)
		}
		redactMembers(*event, jsonKeys[timeline.Event](), free, redact)
		return nil
	})
}

func redactMembers(o object, known []string, free map[string]bool, redact func(string) string) {
	for i, m := range o {
		var command object
		switch {
		case m.key == "command" && o.get(m.key, &command):
			redactMembers(command, jsonKeys[timeline.Command](), free, redact)
			o[i].value = encode(command)
		case slices.Contains(known, m.key):
			o[i].value = redactJSON(m.value, func(text string) string {
				if free[text] {
					return redact(text)
				}
				return text
			})
		default:
			o[i].value = redactJSON(m.value, redact)
		}
	}
}

var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

// redactJSON changes the strings of a JSON value, and keeps the spelling of all else.
func redactJSON(value []byte, redact func(string) string) []byte {
	return jsonString().ReplaceAllFunc(value, func(quoted []byte) []byte {
		var text string
		_ = json.Unmarshal(quoted, &text) // it is part of a value that has been read
		if redacted := redact(text); redacted != text {
			return encode(redacted)
		}
		return quoted
	})
}

// jsonKeys returns the keys of a struct's members, and those that frame a port's file.
func jsonKeys[T any]() []string {
	keys := []string{"schema_version", "checksum", "updated_at"}
	for member := range reflect.TypeFor[T]().Fields() {
		key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}
