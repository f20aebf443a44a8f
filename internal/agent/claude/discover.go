package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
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
	return slices.DeleteFunc(paths, func(path string) bool {
		if len(search.Select(h, []string{path})) > 0 {
			return false
		}
		moved := movedTo(path, agent.BeganIn(h, path))
		return moved == "" || !search.Covers(moved)
	})
}

// Folder implements agent.Filer. A conversation that entered a worktree belongs there, while that exists.
func (h Host) Folder(transcript string) string {
	began := agent.BeganIn(h, transcript)
	if moved := movedTo(transcript, began); moved != "" {
		if _, err := os.Stat(moved); err == nil {
			return moved
		}
	}
	return began
}

// movedTo returns the folder that a conversation has moved to, or "". The client then files its transcript under that folder.
func movedTo(transcript, began string) (moved string) {
	filedUnder := func(dir string) bool {
		pattern := agent.FolderPattern(dir)
		if len(pattern) == len(dir)+1 { // it spells out the whole name
			pattern = strings.TrimSuffix(pattern, "*")
		}
		matches, _ := filepath.Match(pattern, filepath.Base(filepath.Dir(transcript)))
		return matches
	}
	if began == "" || filedUnder(began) {
		return ""
	}
	agent.Scan(transcript, func(record lazyjson.Object) {
		if dir := cmp.Or(record.Text("relocatedCwd"), record.Text("cwd")); dir != "" && dir != moved && filedUnder(dir) {
			moved = dir
		}
	})
	return moved
}

// Find implements agent.Mover.
func (Host) Find(transcript string) string {
	projects := filepath.Dir(filepath.Dir(transcript))
	if filepath.Base(projects) != "projects" {
		return ""
	}
	return cmp.Or(agent.Glob(projects, "*/"+filepath.Base(transcript))...)
}

// Subagents implements agent.Spawner.
func (Host) Subagents(transcript string, _ agent.Session) []string {
	folder := strings.TrimSuffix(transcript, ".jsonl")
	return append(agent.Glob(folder, "subagents/*.jsonl"), agent.Glob(folder, "subagents/workflows/*/agent-*.jsonl")...)
}
