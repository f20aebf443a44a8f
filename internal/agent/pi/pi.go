// Package pi adapts Pi.
package pi

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

// Host is the adapter for Pi.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:     "pi",
		Product:     "Pi",
		MarkAdvice:  "Or use mcp__stateport__mark.",
		IDVariable:  "PI_SESSION_ID",
		FlatAnswers: true,
	}}
}

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool { return name == "pi" || strings.HasPrefix(name, "pi-") }

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool {
	return getenv("PI_SESSION_ID") != "" || getenv("AI_AGENT") == "pi"
}

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	return slices.Concat(l.Flags, l.IfHeadless("--print"), l.IfResumed("--session", l.Conversation), l.LastPrompt())
}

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
