package copilot

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/agent"
)

func TestAwaitWaitsForATranscriptThatIsNotThereYet(t *testing.T) {
	event := agent.Event{Transcript: filepath.Join(t.TempDir(), transcriptName), Instance: "1700000000000"}
	written := make(chan error)
	time.AfterFunc(30*time.Millisecond, func() {
		written <- os.WriteFile(event.Transcript, []byte(`{"type":"hook.start","data":{"input":{"timestamp":1700000000000}}}`), 0o600)
	})
	Host{}.Await(event)
	if _, err := os.Stat(event.Transcript); err != nil {
		t.Errorf("it did not wait: %v", err)
	}
	if err := <-written; err != nil {
		t.Fatal(err)
	}
}
