package records

import (
	"reflect"
	"testing"

	"github.com/stateport/stateport/timeline"
)

func TestEveryFieldCanBeGiven(t *testing.T) {
	for field := range reflect.TypeFor[timeline.Fields]().Fields() {
		given, found := reflect.TypeFor[Values]().FieldByName(field.Name)
		if !found || given.Tag.Get("json") != field.Tag.Get("json") {
			t.Errorf("Values needs a member %s with the json tag %q", field.Name, field.Tag.Get("json"))
		}
	}
}
