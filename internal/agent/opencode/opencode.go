// Package opencode adapts opencode, versions 1 and 2.
//
// Its conversations are rows in one SQLite database, so a transcript's name is
// the database's path, "#" and the session's id. An exported session is a file of JSON.
package opencode

import "strings"

// Host is the adapter for opencode.
type Host struct{}

// Name implements agent.Host.
func (Host) Name() string { return "opencode" }

// Title implements agent.Host.
func (Host) Title() string { return "opencode" }

// Program implements agent.Host.
func (Host) Program() string { return "opencode" }

// Advice implements agent.MCPClient. The two versions spell the tool's name differently.
func (Host) Advice() string { return "Or use the stateport mark tool." }

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool { return strings.HasPrefix(name, "opencode") }

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool { return getenv("OPENCODE") != "" }

// ConversationID implements agent.ShellIdentifier.
func (Host) ConversationID(getenv func(string) string) string { return getenv("OPENCODE_SESSION_ID") }
