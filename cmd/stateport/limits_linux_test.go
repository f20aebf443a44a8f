package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stateport/stateport/timeline"
)

// refuses runs a command under the caps, and checks that it fails with that message.
func (w *workspace) refuses(message string, args ...string) {
	w.t.Helper()
	w.underCaps(1, message, args...)
}

// underCaps runs a command under the caps, with endless input, and checks its status and message.
func (w *workspace) underCaps(status int, message string, args ...string) {
	w.t.Helper()
	cmd := w.capped(args...)
	cmd.Stdin = endless{}
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), message) {
		w.t.Errorf("%.60q: %v, want status %d and %q\n%.500s", args, cmd.ProcessState, status, message, out)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("word ", len(p))), nil }

// sparse makes a file of that size that takes no room on disk.
func (w *workspace) sparse(name string, size int64) {
	w.write(name, "")
	must(w.t, os.Truncate(filepath.Join(w.dir, name), size))
}

func TestLimitsOfOneEvent(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	longest := strings.Repeat("long ", 64<<10)[:64<<10-1] + "."
	w.refuses("64 KiB", "start", longest+".")
	w.stateport("start", "limits")
	w.stateport("mark", "-t", "next", longest)
	w.refuses("64 KiB", "mark", longest+".")
	w.refuses("64 KiB", "mark", "short", "--why", longest+".")
	w.refuses("64 KiB", "mark", "-")
	w.refuses("64 KiB", "end", "--next", longest+".")
	w.refuses("limit of 1000", append([]string{"mark", "many"}, slices.Repeat([]string{"--file=a"}, 1001)...)...)
	w.underCaps(0, "long long", "capsule")
	if p := w.port("latest"); len(p.Events) != 2 || p.Events[1].Text != longest || p.Status != timeline.Active {
		t.Errorf("the port is %s with %d events", p.Status, len(p.Events))
	}
}

func TestFullPortCanStillBeEnded(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.fill(1, 99_999)
	w.underCaps(0, "evt-100000", "mark", "the last that fits")
	w.refuses("100,000 events", "mark", "one too many")
	w.underCaps(0, "Ended", "end", "--next", "go on in a child")
	w.underCaps(0, "go on in a child", "continue", "--start")
}

func TestOversizedFilesAreNotRead(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "limits")
	w.sparse(".stateport/ports/huge.json", 256<<20+1)
	w.underCaps(0, "limit of 256 MiB", "capsule")
	w.sparse(".stateport/shared/huge.json", 8<<30)
	w.underCaps(0, "limit of 32 MiB", "capsule")
	w.sparse(".stateport/state.json", 8<<30)
	w.underCaps(0, "evt-0002", "mark", "state.json is rebuilt")
	w.sparse(".stateport/config.toml", 8<<30)
	w.refuses("limit of 1 MiB", "mark", "refused")
}

func TestLargeUntrackedFileIsOnlyFingerprinted(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.sparse("data.bin", 10<<20+1)
	w.stateport("start", "large")
	w.stateport("run", "--", "true")
	if snapshot := w.port("latest").Events[1].Snapshot; !slices.Equal(snapshot.Unstored, []string{"data.bin"}) {
		t.Errorf("the snapshot is %+v", snapshot)
	}
	blob := w.git("hash-object", "data.bin")
	if _, err := os.Stat(filepath.Join(w.dir, ".stateport", "objects", blob[:2], strings.TrimSpace(blob[2:]))); err == nil {
		t.Error("the file was stored")
	}
	w.underCaps(0, "FRESH", "capsule")
	w.sparse("data.bin", 10<<20+2)
	w.underCaps(0, "STALE", "capsule")
	w.underCaps(0, "only a fingerprint of data.bin", "continue", "--worktree", t.TempDir())

	// One that would take minutes to read is known by its size and time.
	w.sparse("data.bin", 200<<30)
	w.underCaps(0, "passed", "run", "--", "true")
	w.underCaps(0, "FRESH", "capsule")
	w.sparse("data.bin", 200<<30)
	w.underCaps(0, "STALE", "capsule")
}

func TestTooManyUntrackedFilesCostOnlyTheSnapshot(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "many")
	for n := range 20_001 {
		w.write(fmt.Sprint("generated/", n), "")
	}
	w.underCaps(0, "more than 20000 untracked files", "run", "--", "true")
	w.underCaps(0, "UNKNOWN", "capsule")
}

func TestLimitsOfRecordsAndQuestions(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.stateport("start", "limits")
	var tags, names []string
	for n := range 101 {
		tags, names = append(tags, fmt.Sprint("--tag=t", n)), append(names, fmt.Sprint("file", n))
	}
	w.underCaps(2, "100 tags", append([]string{"add", "task", "tagged"}, tags...)...)
	w.refuses("64 KiB", "add", "task", "-")
	w.underCaps(2, "limit of 100", append([]string{"context"}, names...)...)
	w.underCaps(2, "1000 bytes", "search", strings.Repeat("word ", 201))
	if events := w.port("latest").Events; len(events) != 1 {
		t.Errorf("the port has %d events", len(events))
	}
}

func TestLimitsOfWhatOthersSend(t *testing.T) {
	t.Parallel()
	w := hookedWorkspace(t)
	w.underCaps(0, "", "hook", "claude")
	w.underCaps(0, "64 MiB", "doctor")
	w.refuses("16 MiB", "mcp")

	w.sparse("huge/STATE.md", 8<<30)
	w.refuses("over 16 M", "import", "huge/STATE.md")
	w.sparse("huge.jsonl", 1<<30)
	w.refuses("huge.jsonl", "import", "huge.jsonl")
	var tasks strings.Builder
	for n := range 50_001 {
		fmt.Fprintln(&tasks, "- [ ] Task", n)
	}
	state, err := os.ReadFile("../../internal/records/importer/testdata/claudestate/STATE.md")
	must(t, err)
	w.write("many/STATE.md", strings.Replace(string(state), "- [ ] ", tasks.String()+"- [ ] ", 1))
	w.refuses("limit of 50000", "import", "many/STATE.md")
	w.sparse(".gemini/settings.json", 8<<30)
	w.refuses("128 MiB", "setup", "gemini")
	if files := w.portFiles(); files != nil {
		t.Errorf("%q were written", files)
	}

	w.stateport("start", "limits")
	w.write(".stateport/shared/dust.json", `{"schema_version": 2, "port_id": "dust", "status": "paused", "timeline": [`+strings.Repeat("0,", 15<<20)+"0]}")
	w.underCaps(0, "limit of 100,000 events", "capsule")
}
