package gemini

import (
	"os"
	"path/filepath"
	"strings"
)

// Folder implements agent.Filer.
func (Host) Folder(transcript string) string {
	named, _ := os.ReadFile(filepath.Join(filepath.Dir(transcript), "..", ".project_root")) // earlier versions wrote none
	return strings.TrimSpace(string(named))
}
