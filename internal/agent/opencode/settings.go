package opencode

import (
	_ "embed"
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

//go:embed plugin.js
var plugin string

// Registration implements agent.Installer.
func (Host) Registration(at agent.Place) agent.Registration {
	// Not .opencode itself for the .gitignore: opencode writes its own there, unless it finds one.
	plugins, config := filepath.Join(at.Dir, ".opencode", "plugins"), at.Dir
	var steps []string
	switch at.Scope {
	case agent.LocalScope:
		steps = []string{"opencode reads MCP servers from opencode.json, which is not hidden from git. Commit it or ignore it."}
	case agent.UserScope:
		config = filepath.Join(at.Folder(".config", "XDG_CONFIG_HOME"), "opencode")
		plugins = filepath.Join(config, "plugins")
	}
	server := settings.Entry{
		Path:  []string{"mcp", agent.Program},
		Value: agent.JSONf(`{"type": "local", "command": [%q, "mcp"]}`, agent.Program),
	}
	stamp := agent.Member("$schema", "https://opencode.ai/config.json")
	return agent.Registration{Steps: steps, Folder: plugins, Files: []agent.SettingsFile{
		{Path: filepath.Join(plugins, agent.Program+".js"), Holds: "plugin", Part: agent.Script(plugin)},
		{Path: filepath.Join(config, "opencode.json"), Holds: "MCP server", Part: settings.Stamped{JSON: settings.JSON{server}, Stamp: stamp}},
	}}
}
