// Package claude adapts Claude Code.
package claude

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

// Host is the adapter for Claude Code.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:       "claude",
		Product:       "Claude Code",
		MarkAdvice:    "Or use mcp__stateport__mark.",
		ShellVariable: "CLAUDECODE",
		IDVariable:    "CLAUDE_CODE_SESSION_ID",
	}}
}

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	if agent.IsLaunchPrompt(l.Prompt) { // Claude Code would attach the file that a word such as "@path" names
		l.Prompt = regexp.MustCompile(`\B@`).ReplaceAllLiteralString(l.Prompt, `\@`)
	}
	return slices.Concat(l.Flags, l.IfHeadless("-p"), l.IfResumed("--resume", l.Conversation), l.LastPrompt())
}

// WritableArgs implements agent.Sandboxed.
func (Host) WritableArgs(folder string) []string {
	// Not --add-dir, which opens a dialog whose default is to exit.
	quoted, _ := json.Marshal(folder) // a string always encodes
	return []string{"--settings", fmt.Sprintf(`{"sandbox":{"filesystem":{"allowWrite":[%s]}}}`, quoted)}
}

// hooks registers the hook, which is given those arguments.
func hooks(arguments string) settings.JSON {
	const (
		shellTools = "Bash|PowerShell"
		allTools   = shellTools + "|Read|Edit|MultiEdit|Write|NotebookEdit"
		seconds    = 30
	)
	return agent.HookEntries(arguments, seconds,
		agent.Hook{Event: "SessionStart"},
		agent.Hook{Event: "UserPromptSubmit"},
		agent.Hook{Event: "PreToolUse", Tools: shellTools},
		agent.Hook{Event: "PostToolUse", Tools: allTools},
		agent.Hook{Event: "PostToolUseFailure", Tools: allTools},
		agent.Hook{Event: "Stop"},
		agent.Hook{Event: "StopFailure"},
	)
}

// Registration implements agent.Installer.
func (h Host) Registration(at agent.Place) agent.Registration {
	entries := append(hooks(h.Name()), listed("mcp__"+agent.Program, "permissions", "allow"))

	name, servers := "settings.json", ".mcp.json"
	var steps []string
	switch at.Scope {
	case agent.LocalScope:
		name = "settings.local.json"
		entries = append(entries, listed(agent.Program, "enabledMcpjsonServers"))
		steps = []string{"Claude Code reads MCP servers from .mcp.json, which is not hidden from git. Commit it or ignore it."}
	case agent.ProjectScope:
		steps = []string{
			"Answer yes when Claude Code asks about the MCP server.",
			"Started in a sub-folder, Claude Code skips a project's shared hooks. `stateport setup claude` covers that too.",
		}
	case agent.UserScope:
		servers = ".claude.json"
	}
	folder := at.Folder(".claude", "CLAUDE_CONFIG_DIR")
	return agent.Registration{Steps: steps, Folder: folder, HooksReachWorktrees: true, Files: []agent.SettingsFile{
		{Path: filepath.Join(folder, name), Holds: "hooks, permission for the MCP tools", Part: entries},
		{Path: filepath.Join(at.Folder(".", "CLAUDE_CONFIG_DIR"), servers), Holds: "MCP server", Part: settings.JSON{agent.ServerEntry()}},
	}}
}

// Package implements agent.Packager.
func (h Host) Package() map[string]settings.JSON {
	return map[string]settings.JSON{
		".claude-plugin/marketplace.json":                 agent.Marketplace(h),
		agent.PluginPath(h, ".claude-plugin/plugin.json"): append(agent.Manifest(), agent.Maker("author")),
		agent.PluginPath(h, "hooks/hooks.json"):           hooks(h.Name() + " " + agent.PluginFlag),
		agent.PluginPath(h, ".mcp.json"):                  {agent.ServerEntry()},
	}
}

// listed is a word in the list at path.
func listed(word string, path ...string) settings.Entry {
	return settings.Entry{Path: path, Value: word, Is: func(item []byte) bool { return string(item) == strconv.Quote(word) }}
}
