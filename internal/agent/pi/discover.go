package pi

import (
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/agent"
)

// Discover implements agent.Transcripts. Each project has a folder, unless the user has named one for all.
func (h Host) Discover(search agent.Search) []string {
	home := search.Folder("PI_CODING_AGENT_DIR", ".pi", "agent")
	paths := search.Recent(filepath.Join(home, "sessions"), "*/*.jsonl")
	folders := search.NamedFolders(filepath.Join(home, "settings.json"), filepath.Join(".pi", "settings.json"), "sessionDir")
	if folder := search.Getenv("PI_CODING_AGENT_SESSION_DIR"); folder != "" {
		folders = append(folders, search.Expand(folder))
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		paths = append(paths, search.Recent(folder, "*.jsonl")...)
	}
	return search.Select(h, paths)
}
