package capsule

import (
	"fmt"
	"strings"

	"github.com/stateport/stateport/internal/agent/roster"
)

// generic is the target that suits any agent.
const generic = "generic"

const recordAdvice = "Record as you go: `stateport mark -t decision|failed|next \"...\"`, `stateport run -- CMD`."

// extremes are the least and the most advice. Every capsule has room for either, so all
// targets are told the same facts, and a new host changes no other's capsule.
var extremes = []string{recordAdvice, recordAdvice + " If the sandbox refuses, use mcp__stateport__mark."}

// Targets returns the names of the agents that a capsule can be written for. The first suits any.
func Targets() []string {
	names := []string{generic}
	for _, host := range roster.Hosts {
		names = append(names, host.Name)
	}
	return names
}

// adviceFor returns the sentences that tell a target how to call Stateport.
func adviceFor(target string) (string, error) {
	if target == "" || strings.EqualFold(target, generic) {
		return recordAdvice, nil
	}
	for _, host := range roster.Hosts {
		if strings.EqualFold(target, host.Name) {
			return strings.TrimSpace(recordAdvice + " " + host.Advice), nil
		}
	}
	return "", fmt.Errorf("there is no capsule for %q; choose from %s", target, strings.Join(Targets(), ", "))
}

// agentTitle returns the name that people know an event's author by, or "".
func agentTitle(author string) string { return roster.Title(strings.ToLower(author)) }
