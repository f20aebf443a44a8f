// Package codex adapts Codex.
package codex

import (
	"cmp"

	"github.com/stateport/stateport/internal/agent"
)

// Host is the adapter for Codex.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:    "codex",
		Product:    "Codex",
		MarkAdvice: "If the sandbox refuses, use mcp__stateport__mark.",
	}}
}

// RunsShell implements agent.Host.
func (h Host) RunsShell(getenv func(string) string) bool { return h.ConversationID(getenv) != "" }

// ConversationID implements agent.ShellIdentifier. The thread's id differs from the session's only in a subagent.
func (Host) ConversationID(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_SESSION_ID"), getenv("CODEX_THREAD_ID"))
}
