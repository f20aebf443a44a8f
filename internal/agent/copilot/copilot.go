// Package copilot adapts GitHub Copilot CLI.
package copilot

import (
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// Host is the adapter for GitHub Copilot CLI.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:       "copilot",
		Product:       "Copilot CLI",
		MarkAdvice:    "Or use stateport-mark.",
		ShellVariable: "COPILOT_CLI",
		IDVariable:    "COPILOT_AGENT_SESSION_ID",
		FlatAnswers:   true,
	}}
}

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool {
	return strings.HasPrefix(name, "copilot") || strings.HasPrefix(name, "github-copilot")
}
