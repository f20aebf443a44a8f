package codex

import (
	"fmt"
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/text/prose"
)

// Discover implements agent.Transcripts. Transcripts are filed by the day they
// began, whatever their project.
func (h Host) Discover(search agent.Search) []string {
	home := search.Folder("CODEX_HOME", ".codex")
	return search.Select(h, search.Recent(home, "sessions/*/*/*/rollout-*.jsonl"))
}

// Archived implements agent.Archiver. A compressed file does not show which project it is of.
func (Host) Archived(search agent.Search) string {
	sessions := filepath.Join(search.Folder("CODEX_HOME", ".codex"), "sessions")
	compressed := search.Recent(sessions, "*/*/*/rollout-*.jsonl.zst")
	if len(compressed) == 0 {
		return ""
	}
	return fmt.Sprintf("Codex has compressed %s in %s, of this project or others. To import one, first unpack it: zstd -d FILE",
		prose.Count(len(compressed), "recent conversation"), sessions)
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
