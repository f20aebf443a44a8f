package qwen

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/agent"
)

// Discover implements agent.Transcripts.
func (h Host) Discover(search agent.Search) []string {
	home := search.Folder("QWEN_HOME", ".qwen")
	folders := search.NamedFolders(filepath.Join(home, "settings.json"), filepath.Join(".qwen", "settings.json"), "advanced", "runtimeOutputDir")
	folders = append(folders, home, cmp.Or(search.Expand(search.Getenv("QWEN_RUNTIME_DIR")), home))
	var paths []string
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		paths = append(paths, search.Recent(folder, "projects/*/chats/*.jsonl")...)
	}
	return search.Select(h, paths)
}

// Subagents implements agent.Spawner.
func (Host) Subagents(transcript string, session agent.Session) []string {
	if !filepath.IsLocal(session.ID) {
		return nil
	}
	return agent.Glob(filepath.Join(filepath.Dir(filepath.Dir(transcript)), "subagents", session.ID), "*.jsonl")
}
