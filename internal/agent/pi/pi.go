// Package pi adapts Pi.
package pi

import "strings"

// Host is the adapter for Pi.
type Host struct{}

// Name implements agent.Host.
func (Host) Name() string { return "pi" }

// Title implements agent.Host.
func (Host) Title() string { return "Pi" }

// Program implements agent.Host.
func (Host) Program() string { return "pi" }

// Advice implements agent.MCPClient.
func (Host) Advice() string { return "Or use mcp__stateport__mark." }

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool { return name == "pi" || strings.HasPrefix(name, "pi-") }

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool {
	return getenv("PI_SESSION_ID") != "" || getenv("AI_AGENT") == "pi"
}

// ConversationID implements agent.ShellIdentifier.
func (Host) ConversationID(getenv func(string) string) string { return getenv("PI_SESSION_ID") }
