package copilot

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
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

// Await implements agent.Lagging. The transcript has a record of each hook's start, with
// the payload's time. After a quick first turn the file itself is still to come.
func (Host) Await(event agent.Event) {
	const attempts, pause = 25, 20 * time.Millisecond
	for i := 0; i < attempts && event.Transcript != "" && mayYetGain(event.Transcript, `"timestamp":`+event.Instance); i++ {
		time.Sleep(pause)
	}
}

// mayYetGain reports whether a file is missing, or can be read and lacks the text near its end.
func mayYetGain(path, text string) bool {
	const window = 16 << 10
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrNotExist)
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	tail := make([]byte, window)
	n, _ := file.ReadAt(tail, max(info.Size()-window, 0)) // a short file ends sooner
	return !bytes.Contains(tail[:n], []byte(text))
}

// Discover implements agent.Transcripts. A session has a folder, or in earlier versions one file, whatever its project.
func (h Host) Discover(search agent.Search) []string {
	folder := sessions(search.User)
	return search.Select(h, append(search.Recent(folder, "*/"+transcriptName), search.Recent(folder, "*.jsonl")...))
}

// Erases implements agent.Eraser.
func (Host) Erases() {}

// Read implements agent.Reader. A rewind cuts the file short, so that the prompts which it took back are gone.
func (h Host) Read(path string, from agent.Cursor, progress agent.ProgressFunc) (agent.Reading, error) {
	parse := func(record lazyjson.Object, b *agent.Builder) {
		h.Parse(record, b)
		parseTodos(record, path, b)
	}
	reading, err := agent.ReadLines(parse, path, from, progress)
	if err != nil || !reading.Restarted || len(from.Prompts) == 0 || reading.Cursor.Session.ID != from.Session.ID {
		return reading, err
	}
	kept := map[string]bool{}
	agent.Scan(path, func(record lazyjson.Object) { kept[record.Text("id")] = true })
	reading.Cursor.Session.Restarts = from.Session.Restarts
	if gone := slices.IndexFunc(from.Prompts, func(p agent.PromptRef) bool { return p.Via == "" && !kept[p.Key] }); gone >= 0 {
		reading.Facts = slices.Insert(reading.Facts, 0, agent.NewWithdrawal(from.Prompts[gone:], from.Session.Updated))
		if gone == 0 {
			reading.Cursor.Session.Restarts++
		}
	}
	return reading, nil
}
