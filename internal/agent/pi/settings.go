package pi

import (
	_ "embed"
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

//go:embed extension.js
var extension string

// Registration implements agent.Installer.
func (Host) Registration(at agent.Place) agent.Registration {
	folder := filepath.Join(at.Dir, ".pi")
	steps := []string{
		"Trust the folder when Pi asks. Until then it skips the extension and the MCP server in silence.",
		"Started in a sub-folder, Pi ignores a project's extensions. `stateport setup --everywhere` covers that too.",
	}
	if at.Scope == agent.UserScope {
		folder, steps = at.Folder(filepath.Join(".pi", "agent"), "PI_CODING_AGENT_DIR"), nil
	}
	// A .gitignore in the extensions folder would hide the extension from Pi too.
	return agent.Registration{Steps: steps, Folder: folder, Files: []agent.SettingsFile{
		{Path: filepath.Join(folder, "extensions", agent.Program+".js"), Holds: "extension", Part: agent.Script(extension)},
		{Path: filepath.Join(folder, "mcp.json"), Holds: "MCP server", Part: settings.JSON{agent.ServerEntry()}},
	}}
}
