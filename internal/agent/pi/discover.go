package pi

import (
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
)

// Discover implements agent.Transcripts. Each project has a folder, unless the user has named one for all.
func (h Host) Discover(search agent.Search) []string {
	paths := search.Recent(filepath.Join(search.Folder("PI_CODING_AGENT_DIR", ".pi", "agent"), "sessions"), "*/*.jsonl")
	if folder := search.Getenv("PI_CODING_AGENT_SESSION_DIR"); folder != "" {
		paths = append(paths, search.Recent(folder, "*.jsonl")...)
	}
	return search.Select(h, paths)
}
