// Package claude adapts Claude Code.
package claude

import "github.com/stateport/stateport/internal/agent"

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
