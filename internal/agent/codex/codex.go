// Package codex adapts Codex.
package codex

import (
	"cmp"
	"strings"
)

// Host is the adapter for Codex.
type Host struct{}

// Name implements agent.Host.
func (Host) Name() string { return "codex" }

// Title implements agent.Host.
func (Host) Title() string { return "Codex" }

// Program implements agent.Host.
func (Host) Program() string { return "codex" }

// Advice implements agent.MCPClient.
func (Host) Advice() string { return "If the sandbox refuses, use mcp__stateport__mark." }

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool { return strings.HasPrefix(name, "codex") }

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool {
	return getenv("CODEX_SESSION_ID") != "" || getenv("CODEX_THREAD_ID") != ""
}

// ConversationID implements agent.ShellIdentifier. The thread's id differs from the session's only in a subagent.
func (Host) ConversationID(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_SESSION_ID"), getenv("CODEX_THREAD_ID"))
}
