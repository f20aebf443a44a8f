// Package copilot adapts GitHub Copilot CLI.
package copilot

import "strings"

// Host is the adapter for GitHub Copilot CLI.
type Host struct{}

// Name implements agent.Host.
func (Host) Name() string { return "copilot" }

// Title implements agent.Host.
func (Host) Title() string { return "Copilot CLI" }

// Program implements agent.Host.
func (Host) Program() string { return "copilot" }

// Advice implements agent.MCPClient.
func (Host) Advice() string { return "Or use stateport-mark." }

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool {
	return strings.HasPrefix(name, "copilot") || strings.HasPrefix(name, "github-copilot")
}

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool { return getenv("COPILOT_CLI") != "" }

// ConversationID implements agent.ShellIdentifier.
func (Host) ConversationID(getenv func(string) string) string {
	return getenv("COPILOT_AGENT_SESSION_ID")
}
