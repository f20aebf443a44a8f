package cache

import (
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stateport/stateport/timeline"
)

// fill sets every exported field. Behind a pointer and in a list it also leaves zeros, which are easily lost.
func fill(v reflect.Value, zeros bool) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("é\x00中")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Pointer:
		if v.Set(reflect.New(v.Type().Elem())); !zeros || v.Elem().Kind() == reflect.Struct {
			fill(v.Elem(), zeros)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), zeros)
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("zero"), value)
		fill(value, zeros)
		v.SetMapIndex(reflect.ValueOf("set"), value)
	case reflect.Struct:
		if v.Type() == timeType {
			v.Set(reflect.ValueOf(time.Date(1969, 3, 1, 12, 0, 0, 7, time.FixedZone("", 3600))))
		}
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field, zeros)
			}
		}
	default:
		v.Set(reflect.ValueOf(3).Convert(v.Type()))
	}
}

func TestEncodingKeepsEveryField(t *testing.T) {
	for _, zeros := range []bool{false, true} {
		var want *timeline.Port
		fill(reflect.ValueOf(&want).Elem(), zeros)
		data := string(encode(nil, reflect.ValueOf(want)))
		got, err := decode[*timeline.Port](data)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(timeline.Port{}, timeline.Event{})); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
		for end := range data {
			if _, err := decode[*timeline.Port](data[:end]); err == nil {
				t.Fatalf("the first %d of %d bytes were decoded", end, len(data))
			}
		}
	}
}
