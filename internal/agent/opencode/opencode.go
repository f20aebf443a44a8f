// Package opencode adapts opencode, versions 1 and 2.
//
// Its conversations are rows in one SQLite database, so a transcript's name is
// the database's path, "#" and the session's id. An exported session is a file of JSON.
package opencode

import "github.com/stateport/stateport/internal/agent"

// Host is the adapter for opencode.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:       "opencode",
		Product:       "opencode",
		MarkAdvice:    "Or use the stateport mark tool.", // the two versions spell the tool's name differently
		ShellVariable: "OPENCODE",
		IDVariable:    "OPENCODE_SESSION_ID",
		FlatAnswers:   true,
	}}
}
