package codex

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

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

// WritableArgs implements agent.Sandboxed.
func (Host) WritableArgs(folder string) []string {
	// Not --add-dir, with which Codex exits in a folder that is not trusted yet.
	quoted, _ := json.Marshal(folder) // a string always encodes, and is TOML too
	return []string{"--config", fmt.Sprintf("sandbox_workspace_write.writable_roots=[%s]", quoted)}
}
