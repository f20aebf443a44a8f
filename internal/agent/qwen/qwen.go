// Package qwen adapts Qwen Code.
package qwen

import "github.com/stateport/stateport/internal/agent"

// Host is the adapter for Qwen Code.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:       "qwen",
		Product:       "Qwen Code",
		MarkAdvice:    "Or use mcp__stateport__mark.",
		ShellVariable: "QWEN_CODE",
		IDVariable:    "QWEN_CODE_SESSION_ID",
	}}
}
