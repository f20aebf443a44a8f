package copilot

import (
	"path/filepath"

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

// Discover implements agent.Transcripts. A session has a folder, or in earlier versions one file, whatever its project.
func (h Host) Discover(search agent.Search) []string {
	folder := sessions(search.User)
	return search.Select(h, append(search.Recent(folder, "*/"+transcriptName), search.Recent(folder, "*.jsonl")...))
}

// Read implements agent.Transcripts.
func (h Host) Read(path string, from agent.Cursor, progress agent.Watcher) (agent.Reading, error) {
	return agent.ReadLines(h, path, from, progress)
}
