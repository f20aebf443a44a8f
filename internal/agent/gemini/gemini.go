// Package gemini adapts Gemini CLI.
package gemini

import "github.com/stateport/stateport/internal/agent"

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
