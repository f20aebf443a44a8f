package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// Discover implements agent.Transcripts. Transcripts are filed by the day they
// began, whatever their project.
func (h Host) Discover(search agent.Search) []string {
	home := search.Folder("CODEX_HOME", ".codex")
	return search.Select(h, rollouts(search.Recent(home, "sessions/*/*/*/rollout-*.jsonl*")))
}

// rollouts returns the rollouts among some files, each once and by the name that it had before Codex compressed it.
func rollouts(paths []string) (names []string) {
	for _, path := range paths {
		if name := strings.TrimSuffix(path, agent.CompressedSuffix); strings.HasSuffix(name, ".jsonl") {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// Find implements agent.Mover.
func (Host) Find(transcript string) string { return transcript + agent.CompressedSuffix }

// Subagents implements agent.Spawner. It looks through the month's
// folders, since a subagent may begin on a later day than its parent.
func (Host) Subagents(transcript string, session agent.Session) []string {
	var paths []string
	for _, id := range session.Spawned {
		paths = append(paths, rollouts(agent.Glob(filepath.Dir(filepath.Dir(transcript)), "*/rollout-*-"+id+".jsonl*"))...)
	}
	return paths
}
