package capture

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// addRecordings seeds with a few lines at a time, since the fuzzer all but stops to shorten a long input.
func addRecordings(f *testing.F) {
	for i, host := range hosts.All() {
		data, err := os.ReadFile(filepath.Join("..", "..", "testdata", "hosts", host.Name(), "normal", "transcript.jsonl"))
		if err != nil {
			f.Fatal(err)
		}
		short := slices.DeleteFunc(slices.Collect(bytes.Lines(data)), func(line []byte) bool { return len(line) > 1500 })
		for lines := range slices.Chunk(short, 3) {
			f.Add(uint8(i), bytes.Join(lines, nil))
		}
	}
}

// Whatever a transcript holds, its events are fit to store, and a second reading adds none.
func FuzzTranscript(f *testing.F) {
	addRecordings(f)
	f.Add(uint8(0), []byte(`{"type":"user","timestamp":"0001-02-01T00:00:00Z","message":{"content":"a\u0000"}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Write","input":{"file_path":"../\u0000"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}}`))
	dir := f.TempDir()
	e, err := Open(engine.Options{Dir: dir, Store: ".stateport", Now: time.Now})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, which uint8, transcript []byte) {
		host := hosts.All()[int(which)%len(hosts.All())]
		session := timeline.Session{Host: host.Name(), Transcript: filepath.Join(dir, "transcript")}
		if err := os.WriteFile(session.Transcript, transcript, 0o600); err != nil {
			t.Fatal(err)
		}
		recorded := map[string]bool{}
		reader := transcriptReader{recorder: &recorder{Engine: e}, recorded: func([]*timeline.Event) map[string]bool { return recorded }}
		read := func() (events []*timeline.Event) {
			g := newReading(session)
			if err := reader.read(t.Context(), host, g, whole); err != nil {
				t.Fatal(err)
			}
			events, session = g.reconcile(nil)
			return events
		}
		for _, event := range read() {
			recorded[event.Source], event.UID = true, uidAt(event.CreatedAt, event.Source)
			if _, err := json.Marshal(event); err != nil || e.Prepare(event) != nil || event.Text == "" {
				t.Fatalf("%+v cannot be stored", event)
			}
		}
		if again := read(); len(again) > 0 {
			t.Fatalf("a second reading added %+v", again[0])
		}
	})
}
