package gemini

import (
	"os"
	"path/filepath"
	"strings"
)

// Folder implements agent.Filer.
func (Host) Folder(transcript string) string {
	return projectRoot(filepath.Join(filepath.Dir(transcript), ".."))
}

// projectRoot returns the root that a project's folder names, or "" for one of an earlier version.
func projectRoot(folder string) string {
	named, _ := os.ReadFile(filepath.Join(folder, ".project_root"))
	return strings.TrimSpace(string(named))
}
