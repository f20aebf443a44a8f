package agent

// Identified is a host that tells the programs which its agent runs what conversation they serve.
type Identified interface {
	// ConversationID returns the id that hooks know the conversation by, from the
	// environment of the agent's shell tool. It is "" in any other environment.
	ConversationID(getenv func(string) string) string
}
