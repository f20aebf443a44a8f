package qwen

import (
	"cmp"
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
)

// Discover implements agent.Transcripts.
func (h Host) Discover(search agent.Search) []string {
	projects := filepath.Join(cmp.Or(search.Getenv("QWEN_RUNTIME_DIR"), search.Folder("QWEN_HOME", ".qwen")), "projects")
	return search.Select(h, search.Recent(projects, "*/chats/*.jsonl"))
}

// Read implements agent.Transcripts.
func (h Host) Read(path string, from agent.Cursor, progress agent.ProgressFunc) (agent.Reading, error) {
	return agent.ReadLines(h, path, from, progress)
}

// Subagents implements agent.Spawner.
func (Host) Subagents(transcript string, session agent.Session) []string {
	if !filepath.IsLocal(session.ID) {
		return nil
	}
	return agent.Glob(filepath.Join(filepath.Dir(filepath.Dir(transcript)), "subagents", session.ID), "*.jsonl")
}
