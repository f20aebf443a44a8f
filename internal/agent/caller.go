package agent

// ShellIdentifier is a host that puts the conversation's id in the environment of its agent's shell.
type ShellIdentifier interface {
	// ConversationID returns the id that hooks know the conversation by, from the
	// environment of the agent's shell tool. It is "" in any other environment.
	ConversationID(getenv func(string) string) string
}
