package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// Discover implements agent.Transcripts. A project's folder holds a file that
// names its root or, in earlier versions, is named after the root's hash.
func (Host) Discover(search agent.Search) []string {
	projects := filepath.Join(search.Folder("GEMINI_CLI_HOME"), ".gemini", "tmp")
	var paths []string
	for _, folder := range agent.Glob(projects, "*") {
		hashed := slices.ContainsFunc(search.Roots, func(root string) bool {
			sum := sha256.Sum256([]byte(root))
			return filepath.Base(folder) == hex.EncodeToString(sum[:])
		})
		if hashed || search.Covers(projectRoot(folder)) {
			paths = append(paths, search.Recent(folder, "chats/session-*.json*")...)
		}
	}
	return paths
}

// Subagents implements agent.Spawner.
func (Host) Subagents(transcript string, session agent.Session) []string {
	if !filepath.IsLocal(session.ID) {
		return nil
	}
	return agent.Glob(filepath.Join(filepath.Dir(transcript), session.ID), "*.jsonl")
}

// Folder implements agent.Filer.
func (Host) Folder(transcript string) string {
	return projectRoot(filepath.Join(filepath.Dir(transcript), ".."))
}

// projectRoot returns the root that a project's folder names, or "" for one of an earlier version.
func projectRoot(folder string) string {
	named, _ := os.ReadFile(filepath.Join(folder, ".project_root"))
	return strings.TrimSpace(string(named))
}
