// Package agent says what Stateport needs from a coding agent's client, its
// host. Each sub-package adapts one host, and package hosts lists them.
//
// An adapter is a [Host], which it becomes by embedding a [Profile]. Whatever
// else it can do is an interface of its own:
//
//   - [Hooks] reads what the host tells "stateport hook", and answers.
//   - [Transcripts] finds and reads its conversations.
//   - [Installer] says what setup writes.
//   - [Packager] gives the files of its plugin package.
//   - [MCPClient] says how it uses the MCP server.
//   - [Launcher] starts it with a prompt.
//
// Smaller interfaces stand beside each of these, for what only some hosts do.
package agent

import "strings"

// Host is one coding agent.
type Host interface {
	// Name is the command that starts the host, and the word for it on Stateport's command line and in events.
	Name() string
	// Title is the name that people know it by.
	Title() string
	// RunsShell reports whether an environment is that of the agent's shell tool.
	RunsShell(getenv func(string) string) bool
	// ConversationID returns the id that hooks know the conversation by, if that environment has it.
	ConversationID(getenv func(string) string) string
}

// MCPClient is a host that can use Stateport's MCP server.
type MCPClient interface {
	// Advice is the sentence with which a capsule names the mark tool to this host's model,
	// such as "Or use mcp__stateport__mark."
	Advice() string
	// IsClient reports whether the host gives this name, in lower case, when it connects.
	IsClient(name string) bool
}

// Profile holds what differs between hosts only in its value. It implements [Host], [MCPClient]
// and [Hooks.Answer]. An adapter overrides a method that does not fit its host.
type Profile struct {
	// Command is the host's Name, and Product is its Title.
	Command, Product string
	// MarkAdvice is its Advice.
	MarkAdvice string
	// ShellVariable is set in the agent's shell. IDVariable, if the host has one, holds the conversation's id there.
	ShellVariable, IDVariable string
	// FlatAnswers says that it reads a hook's text from the top of the output, and not where Claude Code does.
	FlatAnswers bool
}

// Name implements [Host].
func (p Profile) Name() string { return p.Command }

// Title implements [Host].
func (p Profile) Title() string { return p.Product }

// RunsShell implements [Host].
func (p Profile) RunsShell(getenv func(string) string) bool { return getenv(p.ShellVariable) != "" }

// ConversationID implements [Host].
func (p Profile) ConversationID(getenv func(string) string) string { return getenv(p.IDVariable) }

// Advice implements [MCPClient].
func (p Profile) Advice() string { return p.MarkAdvice }

// IsClient implements [MCPClient].
func (p Profile) IsClient(name string) bool { return strings.HasPrefix(name, p.Command) }
