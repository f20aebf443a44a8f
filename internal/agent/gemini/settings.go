package gemini

import (
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// Registration implements agent.Installer.
func (h Host) Registration(at agent.Place) agent.Registration {
	const milliseconds = 30_000
	entries := agent.HookEntries(h.Name(), milliseconds,
		agent.Hook{Event: "SessionStart"},
		agent.Hook{Event: "BeforeAgent"},
		agent.Hook{Event: "BeforeTool", Tools: "^run_shell_command$"},
		agent.Hook{Event: "AfterTool", Tools: "^(run_shell_command|read_file|replace|write_file)$"},
		agent.Hook{Event: "PreCompress"},
		agent.Hook{Event: "AfterAgent"},
	)
	steps := []string{"Trust the folder when Gemini CLI asks."}
	if at.Scope != agent.UserScope {
		steps = append(steps, "Started in a sub-folder, Gemini CLI ignores a project's settings. `stateport setup gemini --scope user` covers that too.")
	}
	return agent.Registration{Steps: steps, Files: []agent.SettingsFile{{
		Path:  filepath.Join(at.Folder(".", "GEMINI_CLI_HOME"), ".gemini", "settings.json"),
		Holds: "hooks, MCP server",
		Part:  append(entries, agent.ServerEntry()),
	}}}
}

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(prompt string) []string {
	// Gemini CLI would attach the file that "@path" names, even inside a word.
	return []string{"--prompt-interactive", strings.ReplaceAll(prompt, "@", `\@`)}
}

// WritableArgs implements agent.Confined.
func (Host) WritableArgs(folder string) []string {
	return []string{"--include-directories", folder}
}
