package claude

import (
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// Discover implements agent.Transcripts. A project's folder is named after its
// path, which narrows the search but does not tell /a/b-c from /a/b/c. The user
// may have chosen another name.
func (h Host) Discover(search agent.Search) []string {
	projects := filepath.Join(search.Folder("CLAUDE_CONFIG_DIR", ".claude"), "projects")
	var paths []string
	for _, root := range search.Roots {
		paths = append(paths, search.Recent(projects, agent.FolderPattern(root)+"/*.jsonl")...)
	}
	if name := search.Getenv("CLAUDE_CODE_PROJECT_DIR_NAME"); name != "" {
		paths = append(paths, search.Recent(filepath.Join(projects, name), "*.jsonl")...)
	}
	return search.Select(h, paths)
}

// Read implements agent.Transcripts.
func (h Host) Read(path string, from agent.Cursor, progress agent.ProgressFunc) (agent.Reading, error) {
	return agent.ReadLines(h, path, from, progress)
}

// Subagents implements agent.Spawner.
func (Host) Subagents(transcript string, _ agent.Session) []string {
	return agent.Glob(strings.TrimSuffix(transcript, ".jsonl"), "subagents/*.jsonl")
}
