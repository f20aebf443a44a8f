package codex

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/settings"
)

// Registration implements agent.Installer.
func (h Host) Registration(at agent.Place) agent.Registration {
	// Any change to a hook switches it off until the user reviews it again.
	const seconds = 30
	hooks := agent.HookEntries(h.Name(), seconds,
		agent.Hook{Event: "SessionStart"},
		agent.Hook{Event: "UserPromptSubmit"},
		agent.Hook{Event: "PreToolUse", Tools: "Bash"},
		agent.Hook{Event: "PostToolUse"},
		agent.Hook{Event: "Stop"},
	)
	server := settings.TOMLTable{
		Parent: "mcp_servers",
		Name:   agent.Program,
		Body:   fmt.Sprintf("command = %q\nargs = [\"mcp\"]\n", agent.Program),
	}
	folder := at.Folder(".codex", "CODEX_HOME")
	return agent.Registration{
		Files: []agent.SettingsFile{
			{Path: filepath.Join(folder, "hooks.json"), Holds: "hooks", Part: hooks},
			{Path: filepath.Join(folder, "config.toml"), Holds: "MCP server", Part: server},
		},
		Steps: []string{"Start `codex`, trust the folder and review the new hooks. Until then Codex skips them in silence."},
	}
}

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(prompt string) []string {
	// The hooks of a session in the shared daemon would not see agent.LaunchedEnv.
	return []string{"--no-daemon", prompt}
}

// WritableArgs implements agent.Confined.
func (Host) WritableArgs(folder string) []string {
	// Not --add-dir, with which Codex exits in a folder that is not trusted yet.
	quoted, _ := json.Marshal(folder) // a string always encodes, and is TOML too
	return []string{"--config", fmt.Sprintf("sandbox_workspace_write.writable_roots=[%s]", quoted)}
}
