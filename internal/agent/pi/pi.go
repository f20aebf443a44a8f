// Package pi adapts Pi.
package pi

import (
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// Host is the adapter for Pi.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:     "pi",
		Product:     "Pi",
		MarkAdvice:  "Or use mcp__stateport__mark.",
		IDVariable:  "PI_SESSION_ID",
		FlatAnswers: true,
	}}
}

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool { return name == "pi" || strings.HasPrefix(name, "pi-") }

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool {
	return getenv("PI_SESSION_ID") != "" || getenv("AI_AGENT") == "pi"
}
