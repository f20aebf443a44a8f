// Package gemini adapts Gemini CLI.
package gemini

import "strings"

// Host is the adapter for Gemini CLI.
type Host struct{}

// Name implements agent.Host.
func (Host) Name() string { return "gemini" }

// Title implements agent.Host.
func (Host) Title() string { return "Gemini CLI" }

// Program implements agent.Host.
func (Host) Program() string { return "gemini" }

// Advice implements agent.MCPClient.
func (Host) Advice() string { return "Or use mcp_stateport_mark." }

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool { return strings.HasPrefix(name, "gemini") }

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool {
	return getenv("GEMINI_CLI") != ""
}
