// Package qwen adapts Qwen Code.
package qwen

import (
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/gemini"
	"github.com/stateport/stateport/internal/agent/settings"
)

// Host is the adapter for Qwen Code.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:       "qwen",
		Product:       "Qwen Code",
		MarkAdvice:    "Or use mcp__stateport__mark.",
		ShellVariable: "QWEN_CODE",
		IDVariable:    "QWEN_CODE_SESSION_ID",
	}}
}

// LaunchArgs implements agent.Launcher. Qwen Code is a fork of Gemini CLI, and has kept its command line.
func (Host) LaunchArgs(l agent.Launch) []string { return gemini.Host{}.LaunchArgs(l) }

// WritableArgs implements agent.Sandboxed.
func (Host) WritableArgs(folder string) []string { return []string{"--include-directories", folder} }

// Registration implements agent.Installer.
func (h Host) Registration(at agent.Place) agent.Registration {
	// Later versions count in seconds, but still read a number this large as earlier ones do.
	const milliseconds = 30_000
	entries := agent.HookEntries(h.Name(), milliseconds,
		agent.Hook{Event: "SessionStart"},
		agent.Hook{Event: "UserPromptSubmit"},
		agent.Hook{Event: "PreToolUse", Tools: "^run_shell_command$"},
		agent.Hook{Event: "PostToolUse", Tools: "^(run_shell_command|read_file|edit|write_file)$"},
		agent.Hook{Event: "PostToolUseFailure", Tools: "^run_shell_command$"},
		agent.Hook{Event: "Stop"},
		agent.Hook{Event: "StopFailure"},
	)
	var steps []string
	if at.Scope != agent.UserScope {
		steps = []string{"Started in a sub-folder, Qwen Code ignores a project's settings. `stateport setup --everywhere` covers that too."}
	}
	folder := at.Folder(".qwen", "QWEN_HOME")
	return agent.Registration{Steps: steps, Folder: folder, Files: []agent.SettingsFile{{
		Path:  filepath.Join(folder, "settings.json"),
		Holds: "hooks, MCP server",
		// Qwen Code adds a version to settings that have none. Most hosts give the settings.JSON itself.
		Part: settings.Stamped{JSON: append(entries, agent.ServerEntry()), Stamp: agent.Member("$version", 4)},
	}}}
}
