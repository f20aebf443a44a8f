package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// decode reads JSON, allowing comments and trailing commas.
func decode(text string, into any) error {
	data, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return fmt.Errorf("it is not valid JSON (%s); mend it and import it again", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	err = json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("it holds a JSON %s, not an object", mismatch.Value)
		}
		return fmt.Errorf("%q cannot be a JSON %s; mend it and import it again", mismatch.Field, mismatch.Value)
	}
	return err
}

// A scalar is a JSON value that ought to be a string. Any other is kept as written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) || string(data) == "null" {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func (s scalar) String() string { return unlessPlaceholder(string(s)) }

// A list is a JSON array of strings, or a lone string.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var values []scalar
	err := json.Unmarshal(data, &values)
	for _, value := range values {
		l.add(value.String())
	}
	return err
}

func (l *list) add(values ...string) {
	for _, value := range values {
		if value = unlessPlaceholder(value); value != "" {
			*l = append(*l, value)
		}
	}
}

// An object is a JSON object whose values are not looked into.
type object map[string]json.RawMessage

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

// reportUnknownKeys names the keys of objects that are not among the known ones.
func (s *Store) reportUnknownKeys(where, known string, objects ...object) {
	unknown := object{}
	for _, o := range objects {
		maps.Copy(unknown, o)
	}
	names := strings.Fields(strings.ToLower(known))
	maps.DeleteFunc(unknown, func(name string, _ json.RawMessage) bool { return slices.Contains(names, strings.ToLower(name)) })
	if len(unknown) > 0 {
		s.report("unknown keys %s were left out: %s", where, strings.Join(unknown.keys(), ", "))
	}
}
