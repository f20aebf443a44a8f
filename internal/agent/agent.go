// Package agent says what Stateport needs from a coding agent's client, its
// host. Each sub-package adapts one host, and package hosts lists them.
//
// An adapter is a [Host]. Whatever else it can do is an interface of its own:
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

// Host is one coding agent.
type Host interface {
	// Name is the word for the host on the command line and in events.
	Name() string
	// Title is the name that people know it by.
	Title() string
	// Program is the command that starts it.
	Program() string
	// RunsShell reports whether an environment is that of the agent's shell tool.
	RunsShell(getenv func(string) string) bool
}

// MCPClient is a host that can use Stateport's MCP server.
type MCPClient interface {
	// Advice is the sentence with which a capsule names the mark tool to this host's model,
	// such as "Or use mcp__stateport__mark."
	Advice() string
	// IsClient reports whether the host gives this name, in lower case, when it connects.
	IsClient(name string) bool
}
