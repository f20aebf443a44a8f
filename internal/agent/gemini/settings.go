package gemini

import (
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

// hooks registers the hook, which is given those arguments.
func hooks(arguments string) settings.JSON {
	const milliseconds = 30_000
	return agent.HookEntries(arguments, milliseconds,
		agent.Hook{Event: "SessionStart"},
		agent.Hook{Event: "BeforeAgent"},
		agent.Hook{Event: "BeforeTool", Tools: "^run_shell_command$"},
		agent.Hook{Event: "AfterTool", Tools: "^(run_shell_command|read_file|replace|write_file)$"},
		agent.Hook{Event: "PreCompress"},
		agent.Hook{Event: "AfterAgent"},
	)
}

// Registration implements agent.Installer.
func (h Host) Registration(at agent.Place) agent.Registration {
	steps := []string{"Trust the folder when Gemini CLI asks."}
	if at.Scope != agent.UserScope {
		steps = append(steps, "Started in a sub-folder, Gemini CLI ignores a project's settings. `stateport setup --everywhere` covers that too.")
	}
	folder := filepath.Join(at.Folder(".", "GEMINI_CLI_HOME"), ".gemini")
	return agent.Registration{Steps: steps, Folder: folder, Files: []agent.SettingsFile{{
		Path:  filepath.Join(folder, "settings.json"),
		Holds: "hooks, MCP server",
		Part:  append(hooks(h.Name()), agent.ServerEntry()),
	}}}
}

// Package implements agent.Packager.
func (h Host) Package() map[string]settings.JSON {
	return map[string]settings.JSON{
		agent.PluginPath(h, "gemini-extension.json"): append(agent.Manifest(), agent.ServerEntry()),
		agent.PluginPath(h, "hooks/hooks.json"):      hooks(h.Name() + " " + agent.PluginFlag),
	}
}

// WritableArgs implements agent.Sandboxed.
func (Host) WritableArgs(folder string) []string {
	return []string{"--include-directories", folder}
}
