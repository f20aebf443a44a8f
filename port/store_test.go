package port

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stateport/stateport/timeline"
)

var (
	noon       = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	sameEvents = cmpopts.IgnoreUnexported(timeline.Event{})
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func marks(count int) (events []*timeline.Event) {
	for n := range count {
		events = append(events, &timeline.Event{Type: timeline.Mark, Text: fmt.Sprint("note ", n), Claim: timeline.UserAuthored, CreatedAt: noon})
	}
	return events
}

// storeWith returns a store with one active port of that many events.
func storeWith(t testing.TB, events int) (*Store, *timeline.Port) {
	s, err := Find(t.TempDir())
	must(t, err)
	p := &timeline.Port{Title: "work", Status: timeline.Active, CreatedAt: noon, Events: marks(events)}
	must(t, s.Write(t.Context(), func(w *Writer) error { return w.Create(p) }))
	return s, p
}

func emptyWriter(t testing.TB) *Writer {
	s, err := Find(t.TempDir())
	must(t, err)
	return &Writer{store: s}
}

// populate sets every exported field, and makes each pointer point to the value.
func populate(v reflect.Value, zeroNumbers bool) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("text of a " + v.Type().String())
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64, reflect.Float64:
		if !zeroNumbers {
			v.Set(reflect.ValueOf(-3).Convert(v.Type()))
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populate(v.Elem(), zeroNumbers)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		populate(v.Index(0), zeroNumbers)
		populate(v.Index(1), zeroNumbers)
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("zero"), value)
		populate(value, zeroNumbers)
		v.SetMapIndex(reflect.ValueOf("set"), value)
	default:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(noon))
			return
		}
		for _, field := range v.Fields() {
			if field.CanSet() {
				populate(field, zeroNumbers)
			}
		}
	}
}

func TestBothDecodersKeepEveryField(t *testing.T) {
	for _, zeroNumbers := range []bool{false, true} {
		var in timeline.Event
		populate(reflect.ValueOf(&in).Elem(), zeroNumbers)
		in.Floor = "" // which only the cache stores
		in.Text = "\"quoted\" \\ <b> \n\t\x00 \u2028 é 中 😀"
		for _, unmarshal := range []func([]byte, any) error{json.Unmarshal, unmarshalOwn} {
			var out timeline.Event
			must(t, unmarshal(encode(in), &out))
			if diff := cmp.Diff(in, out, sameEvents); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func TestAPortAtTheSizeLimitCanStillBeEnded(t *testing.T) {
	doc := &document{events: make([]byte, maxPortSize-endingBytes, maxPortSize)}
	if err := emptyWriter(t).extend(doc, "full", 1, Addition{Events: marks(1)}); err == nil || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("a mark gave %v", err)
	}
	must(t, emptyWriter(t).extend(doc, "full", 1, Addition{Events: marks(5), End: true}))
}

// FuzzDocument checks that whatever opens can be appended to, and opens again with the same events.
func FuzzDocument(f *testing.F) {
	s, p := storeWith(f, 3)
	frozen, _ := filepath.Glob("../testdata/stores/*/ports/*.json") // the pattern is sound
	for _, path := range append(frozen, s.path(portsDir, fileName(p.ID))) {
		data, err := os.ReadFile(path)
		must(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, _, err := parseDocument(slices.Clone(data))
		if err != nil {
			return
		}
		var id string
		doc.header.get("port_id", &id)
		before, err := doc.decode(id)
		if err != nil {
			return
		}
		timeline.NewHistory([]*timeline.Port{before}).Fold(timeline.View{Port: before, KeepFailures: true})
		last, err := doc.last()
		must(t, err)
		if emptyWriter(t).extend(doc, id, timeline.EventNumber(last.EventID), Addition{Events: marks(1)}) != nil {
			return // it is full
		}
		var written []byte
		for _, part := range doc.parts() {
			written = append(written, part...)
		}
		doc, intact, err := parseDocument(written)
		must(t, err)
		after, err := doc.decode(id)
		must(t, err)
		timeline.NewHistory([]*timeline.Port{after})
		if diff := cmp.Diff(before.Events, after.Events[:len(after.Events)-1], sameEvents); diff != "" || !intact {
			t.Errorf("intact is %v, and\n%s", intact, diff)
		}
	})
}

func TestASharedPortNamesNoMachine(t *testing.T) {
	s, p := storeWith(t, 2)
	p.Events[1].Machine = "my-laptop"
	must(t, s.Write(t.Context(), func(w *Writer) error {
		_, err := w.Share(p)
		return err
	}))
	shared, err := os.ReadFile(s.SharedPath(p.ID))
	if must(t, err); !strings.Contains(string(shared), "note 1") || strings.Contains(string(shared), "my-laptop") {
		t.Errorf("the shared copy is:\n%s", shared)
	}
}
