// Package copilot adapts GitHub Copilot CLI.
package copilot

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

// Host is the adapter for GitHub Copilot CLI.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:       "copilot",
		Product:       "Copilot CLI",
		MarkAdvice:    "Or use stateport-mark.",
		ShellVariable: "COPILOT_CLI",
		IDVariable:    "COPILOT_AGENT_SESSION_ID",
		FlatAnswers:   true,
	}}
}

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool {
	return strings.HasPrefix(name, "copilot") || strings.HasPrefix(name, "github-copilot")
}

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	return slices.Concat(l.Flags, l.IfResumed("--resume="+l.Conversation), l.PromptFlag("--interactive", "--prompt"))
}

// WritableArgs implements agent.Sandboxed.
func (Host) WritableArgs(folder string) []string { return []string{"--add-dir", folder} }

// Registration implements agent.Installer.
func (h Host) Registration(at agent.Place) agent.Registration {
	folder, servers := filepath.Join(at.Dir, ".github", "hooks"), filepath.Join(at.Dir, ".mcp.json")
	steps := []string{
		"Trust the folder when Copilot CLI asks. Until then it skips the hooks and the MCP server in silence.",
		"Copilot CLI reads MCP servers from .mcp.json, which is not hidden from git. Commit it or ignore it.",
	}
	switch at.Scope {
	case agent.ProjectScope:
		steps = steps[:1]
	case agent.UserScope:
		home := at.Folder(".copilot", "COPILOT_HOME")
		folder, servers, steps = filepath.Join(home, "hooks"), filepath.Join(home, "mcp-config.json"), nil
	}
	return agent.Registration{Steps: steps, Folder: folder, Files: []agent.SettingsFile{
		{Path: filepath.Join(folder, agent.Program+".json"), Holds: "hooks", Part: hooks(h.Name())},
		{Path: servers, Holds: "MCP server", Part: settings.JSON{agent.ServerEntry()}},
	}}
}

// Package implements agent.Packager. It has no MCP server, which Copilot CLI would start in
// the package's folder. Without a package of its own, Copilot CLI would install Claude Code's, which has one.
func (h Host) Package() map[string]settings.JSON {
	return map[string]settings.JSON{
		".github/plugin/marketplace.json":  agent.Marketplace(h),
		agent.PluginPath(h, "plugin.json"): agent.Manifest(),
		agent.PluginPath(h, "hooks.json"):  hooks(h.Name() + " " + agent.PluginFlag),
	}
}

// hooks registers the hook, which is given those arguments.
func hooks(arguments string) settings.JSON {
	type handler struct {
		Type       string `json:"type"`
		Bash       string `json:"bash"`
		PowerShell string `json:"powershell"`
		Seconds    int    `json:"timeoutSec"`
	}
	// A hook that fails before a tool denies the tool, so a missing program must not fail.
	command := agent.Program + " hook " + arguments
	ours := handler{"command", command + " || true", "try { " + command + " } catch {}", 30}
	isOurs := func(item []byte) bool {
		var other handler
		return json.Unmarshal(item, &other) == nil && agent.RunsHook(other.Bash, arguments)
	}
	entries := settings.JSON{{Path: []string{"version"}, Value: 1}}
	for _, event := range []string{"sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "preCompact", "agentStop"} {
		entries = append(entries, settings.Entry{Path: []string{"hooks", event}, Value: ours, Is: isOurs})
	}
	return entries
}
