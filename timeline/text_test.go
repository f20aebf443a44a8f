package timeline

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// notFreeText names the strings of an event that are ids, paths or words of Stateport's own.
var notFreeText = strings.Fields(`ID PortID EventID UID Type Claim Author Conversation Files Via Withdraws Undoes Told Supersedes Source Machine Floor
	Fields.Files Fields.Status Fields.Goal Fields.After Fields.Due Update.Target Update.Changed Update.Replaces
	Command.Outcome Command.Dir Command.Created Command.TreeAfter Command.OnDisk Command.Ignored.Path Command.Ignored.Stamp Command.Coverage.Runner Command.Coverage.Root Command.Coverage.Paths
	Snapshot.Tree Snapshot.Head Snapshot.Branch Snapshot.Unstored
	Command.Args`) // The arguments repeat the line, and are dropped if that is redacted.

// fillWithNames sets each string in a value to its own name, and returns those.
func fillWithNames(v reflect.Value, name string) (names []string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(name)
		return []string{name}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return fillWithNames(v.Elem(), name)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		return fillWithNames(v.Index(0), name)
	case reflect.Struct:
		for i := range v.NumField() {
			if member := v.Type().Field(i); member.IsExported() {
				names = append(names, fillWithNames(v.Field(i), strings.TrimPrefix(name+"."+member.Name, "."))...)
			}
		}
	default:
	}
	return names
}

func TestEveryTextIsListed(t *testing.T) {
	var event Event
	names := fillWithNames(reflect.ValueOf(&event).Elem(), "")
	for _, name := range names {
		listed := slices.ContainsFunc(event.Texts(), func(text *string) bool { return *text == name })
		if listed == slices.Contains(notFreeText, name) {
			t.Errorf("Event.%s must be either in Event.Texts, which is what gets redacted, or in notFreeText", name)
		}
	}
}

func TestEveryRecordFieldIsInTheTable(t *testing.T) {
	for member := range reflect.TypeFor[Fields]().Fields() {
		key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if !slices.ContainsFunc(fields, func(f field) bool { return f.name == key }) {
			t.Errorf("Fields.%s has no line in the table of fields", member.Name)
		}
	}
}
