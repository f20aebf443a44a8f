package codex

import (
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
)

// Discover implements agent.Transcripts. Transcripts are filed by the day they
// began, whatever their project.
func (h Host) Discover(search agent.Search) []string {
	home := search.Folder("CODEX_HOME", ".codex")
	return search.Select(h, search.Recent(home, "sessions/*/*/*/rollout-*.jsonl"))
}

// Subagents implements agent.Spawner. It looks through the month's
// folders, since a subagent may begin on a later day than its parent.
func (Host) Subagents(transcript string, session agent.Session) []string {
	var paths []string
	for _, id := range session.Spawned {
		paths = append(paths, agent.Glob(filepath.Dir(filepath.Dir(transcript)), "*/rollout-*-"+id+".jsonl")...)
	}
	return paths
}
