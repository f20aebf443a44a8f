package copilot

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/stateport/stateport/internal/agent"
)

const transcriptName = "events.jsonl"

func sessions(user agent.User) string {
	return filepath.Join(user.Folder("COPILOT_HOME", ".copilot"), "session-state")
}

// Locate implements agent.Locator.
func (Host) Locate(user agent.User, session string) string {
	if !filepath.IsLocal(session) {
		return ""
	}
	return filepath.Join(sessions(user), session, transcriptName)
}

// Await implements agent.Lagging. The transcript has a record of each hook's start, with the payload's time.
func (Host) Await(event agent.Event) {
	const attempts, pause, window = 25, 20 * time.Millisecond, 16 << 10
	if info, err := os.Stat(event.Transcript); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(event.Transcript)
	if err != nil {
		return
	}
	defer file.Close()
	tail := make([]byte, window)
	for range attempts {
		size, _ := file.Seek(0, io.SeekEnd) // a failure leaves it at the start, where the record is not
		n, _ := file.ReadAt(tail, max(size-window, 0))
		if bytes.Contains(tail[:n], []byte(`"timestamp":`+event.Instance)) {
			return
		}
		time.Sleep(pause)
	}
}

// Discover implements agent.Transcripts. A session has a folder, or in earlier versions one file, whatever its project.
func (h Host) Discover(search agent.Search) []string {
	folder := sessions(search.User)
	return search.Select(h, append(search.Recent(folder, "*/"+transcriptName), search.Recent(folder, "*.jsonl")...))
}

// Read implements agent.Transcripts.
func (h Host) Read(path string, from agent.Cursor, progress agent.ProgressFunc) (agent.Reading, error) {
	return agent.ReadLines(h, path, from, progress)
}
