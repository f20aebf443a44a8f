package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/agent/heartbeat"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/port"
)

// sandbox is a store without git, and one host's way of calling the hook in it.
type sandbox struct {
	t     *testing.T
	store *port.Store
	host  string
}

func newSandbox(t *testing.T, host uint8) sandbox {
	store, err := port.At(".stateport", t.TempDir())
	if err == nil {
		err = store.Claim()
	}
	if err != nil {
		t.Fatal(err)
	}
	return sandbox{t, store, hosts.All()[int(host)%len(hosts.All())].Name()}
}

// send puts the payload in the project, so that no input can lead the hook to other files.
func (p sandbox) send(payload map[string]json.RawMessage) {
	payload["cwd"], _ = json.Marshal(p.store.Root())
	payload["transcript_path"], _ = json.Marshal(filepath.Join(p.store.Root(), "transcript"))
	input, _ := json.Marshal(payload)
	var out bytes.Buffer
	run(p.t.Context(), []string{p.host}, System{
		Stdin: bytes.NewReader(input), Stdout: &out, Getenv: func(string) string { return "" }, Now: time.Now,
	})
	if out.Len() > 0 && !json.Valid(out.Bytes()) {
		p.t.Fatalf("the hook printed %q", &out)
	}
	if _, failure := heartbeat.Last(p.store, p.host); failure.Error != "" && !strings.Contains(failure.Error, "not a JSON object") {
		p.t.Fatal(failure.Error)
	}
	if _, problems := p.store.Read(); len(problems) > 0 {
		p.t.Fatal(problems)
	}
}

func addRecordings(f *testing.F) {
	for i, host := range hosts.All() {
		paths, _ := filepath.Glob(filepath.Join("..", "..", "testdata", "hosts", host.Name(), "hooks", "*.json"))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(uint8(i), bytes.ReplaceAll(data, []byte("/home/dev/shop/"), nil))
		}
	}
}

// No payload makes the hook panic, fail, print anything but JSON, or damage a port.
func FuzzPayload(f *testing.F) {
	addRecordings(f)
	f.Fuzz(func(t *testing.T, host uint8, input []byte) {
		var payload map[string]json.RawMessage
		if json.Unmarshal(input, &payload) != nil || payload == nil {
			t.Skip("what is not an object is for FuzzDecode")
		}
		newSandbox(t, host).send(payload)
	})
}
