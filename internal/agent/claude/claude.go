// Package claude adapts Claude Code.
package claude

import "strings"

// Host is the adapter for Claude Code.
type Host struct{}

// Name implements agent.Host.
func (Host) Name() string { return "claude" }

// Title implements agent.Host.
func (Host) Title() string { return "Claude Code" }

// Program implements agent.Host.
func (Host) Program() string { return "claude" }

// Advice implements agent.MCPClient.
func (Host) Advice() string { return "Or use mcp__stateport__mark." }

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool { return strings.HasPrefix(name, "claude") }

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool {
	return getenv("CLAUDECODE") != ""
}

// ConversationID implements agent.ShellIdentifier.
func (Host) ConversationID(getenv func(string) string) string {
	return getenv("CLAUDE_CODE_SESSION_ID")
}
