// Package roster names the coding agents for the packages that may not import
// their adapters. Its list is generated from internal/agent/hosts.
package roster

// Host is what a text needs to know of a coding agent.
type Host struct {
	Name, Title string
	// Advice names Stateport's mark tool to the agent's model, or is empty.
	Advice string
}

// Title returns the name that people know a host by, or "" for any other author.
func Title(name string) string {
	for _, host := range Hosts {
		if host.Name == name {
			return host.Title
		}
	}
	return ""
}
