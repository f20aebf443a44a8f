// Package qwen adapts Qwen Code.
package qwen

import "strings"

// Host is the adapter for Qwen Code.
type Host struct{}

// Name implements agent.Host.
func (Host) Name() string { return "qwen" }

// Title implements agent.Host.
func (Host) Title() string { return "Qwen Code" }

// Program implements agent.Host.
func (Host) Program() string { return "qwen" }

// Advice implements agent.MCPClient.
func (Host) Advice() string { return "Or use mcp__stateport__mark." }

// IsClient implements agent.MCPClient.
func (Host) IsClient(name string) bool { return strings.HasPrefix(name, "qwen") }

// RunsShell implements agent.Host.
func (Host) RunsShell(getenv func(string) string) bool { return getenv("QWEN_CODE") != "" }

// ConversationID implements agent.ShellIdentifier.
func (Host) ConversationID(getenv func(string) string) string { return getenv("QWEN_CODE_SESSION_ID") }
