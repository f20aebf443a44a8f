// Package gemini adapts Gemini CLI.
package gemini

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

// Host is the adapter for Gemini CLI.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:       "gemini",
		Product:       "Gemini CLI",
		MarkAdvice:    "Or use mcp_stateport_mark.",
		ShellVariable: "GEMINI_CLI",
	}}
}

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	if agent.IsLaunchPrompt(l.Prompt) { // Gemini CLI would attach the file that "@path" names, even inside a word
		l.Prompt = strings.ReplaceAll(l.Prompt, "@", `\@`)
	}
	return slices.Concat(l.Flags, l.IfResumed("--resume", l.Conversation), l.PromptFlag("--prompt-interactive", "--prompt"))
}

// HidesLimit implements agent.LimitHider. Its terminal interface opens a dialog, and records nothing until that is answered.
func (Host) HidesLimit(headless bool) bool { return !headless }

// PrintedLimit implements agent.LimitPrinter. The client calls a throttle a RetryableQuotaError.
func (Host) PrintedLimit(output string, at time.Time) *agent.Limit {
	from := strings.LastIndex(output, "TerminalQuotaError")
	if from < 0 {
		return nil
	}
	return &agent.Limit{At: at, Resets: agent.ResetIn(output[from:], at), Final: true}
}

// Forgets implements agent.Forgetful. Its terminal interface sends a first prompt before it has loaded the conversation.
func (Host) Forgets(l agent.Launch) bool { return !l.Headless }

// WritableArgs implements agent.Sandboxed.
func (Host) WritableArgs(folder string) []string {
	return []string{"--include-directories", folder}
}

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
