// Package codex adapts Codex.
package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

// Host is the adapter for Codex.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:    "codex",
		Product:    "Codex",
		MarkAdvice: "If the sandbox refuses, use mcp__stateport__mark.",
	}}
}

// RunsShell implements agent.Host.
func (h Host) RunsShell(getenv func(string) string) bool { return h.ConversationID(getenv) != "" }

// ConversationID implements agent.Host. The thread's id differs from the session's only in a subagent.
func (Host) ConversationID(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_SESSION_ID"), getenv("CODEX_THREAD_ID"))
}

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	mode := []string{"exec"}
	if !l.Headless {
		// A session in the shared daemon would outlive this process, and its hooks would not see the environment.
		mode = []string{"--no-daemon"}
		l.Flags = slices.DeleteFunc(slices.Clone(l.Flags), func(flag string) bool { return flag == mode[0] })
	}
	return slices.Concat(mode, l.Flags, l.IfResumed("resume", l.Conversation), l.LastPrompt())
}

// WritableArgs implements agent.Sandboxed.
func (Host) WritableArgs(folder string) []string {
	// Not --add-dir, with which Codex exits in a folder that is not trusted yet.
	quoted, _ := json.Marshal(folder) // a string always encodes, and is TOML too
	return []string{"--config", fmt.Sprintf("sandbox_workspace_write.writable_roots=[%s]", quoted)}
}

// hooks registers the hook, which is given those arguments.
func hooks(arguments string) settings.JSON {
	// Any change to a hook switches it off until the user reviews it again.
	const seconds = 30
	return agent.HookEntries(arguments, seconds,
		agent.Hook{Event: "SessionStart"},
		agent.Hook{Event: "UserPromptSubmit"},
		agent.Hook{Event: "PreToolUse", Tools: "Bash"},
		agent.Hook{Event: "PostToolUse"},
		agent.Hook{Event: "Stop"},
	)
}

// Registration implements agent.Installer.
func (h Host) Registration(at agent.Place) agent.Registration {
	server := settings.TOMLTable{
		Parent: "mcp_servers",
		Name:   agent.Program,
		Body:   fmt.Sprintf("command = %q\nargs = [\"mcp\"]\n", agent.Program),
	}
	folder := at.Folder(".codex", "CODEX_HOME")
	return agent.Registration{
		Files: []agent.SettingsFile{
			{Path: filepath.Join(folder, "hooks.json"), Holds: "hooks", Part: hooks(h.Name())},
			{Path: filepath.Join(folder, "config.toml"), Holds: "MCP server", Part: server},
		},
		Folder: folder,
		Steps:  []string{"Start `codex`, trust the folder and review the new hooks. Until then Codex skips them in silence."},
	}
}

// Package implements agent.Packager.
func (h Host) Package() map[string]settings.JSON {
	plugins := agent.JSONf(`[{
		"name": %q,
		"source": {"source": "local", "path": %q},
		"policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
		"category": "Productivity"
	}]`, agent.Program, "./"+agent.PluginPath(h, ""))
	return map[string]settings.JSON{
		".agents/plugins/marketplace.json":               {agent.Member("name", agent.Program), agent.Member("plugins", plugins)},
		agent.PluginPath(h, ".codex-plugin/plugin.json"): agent.Manifest(),
		agent.PluginPath(h, "hooks/hooks.json"):          hooks(h.Name() + " " + agent.PluginFlag),
		agent.PluginPath(h, ".mcp.json"):                 {agent.ServerEntry()},
	}
}
