package capsule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent/roster"
)

// target is an agent that reads capsules.
type target struct {
	name, title string
	// advice says how that agent calls Stateport.
	advice string
}

const recordAdvice = "Record as you go: `stateport mark -t decision|failed|next \"...\"`, `stateport run -- CMD`."

// extremes have the least and the most advice. Every capsule has room for either, so all
// targets are told the same facts, and a new host changes no other's capsule.
var extremes = []target{
	{advice: recordAdvice},
	{advice: recordAdvice + " If the sandbox refuses, use mcp__stateport__mark."},
}

var targets = hostTargets()

func hostTargets() []target {
	all := []target{{name: "generic", advice: recordAdvice}}
	for _, host := range roster.Hosts {
		all = append(all, target{host.Name, host.Title, strings.TrimSpace(recordAdvice + " " + host.Advice)})
	}
	return all
}

// Targets returns the names of the agents that a capsule can be written for. The first suits any.
func Targets() []string {
	var names []string
	for _, t := range targets {
		names = append(names, t.name)
	}
	return names
}

func findTarget(name string) (target, error) {
	i := slices.IndexFunc(targets, func(t target) bool { return name == "" || strings.EqualFold(t.name, name) })
	if i < 0 {
		return target{}, fmt.Errorf("there is no capsule for %q; choose from %s", name, strings.Join(Targets(), ", "))
	}
	return targets[i], nil
}

// agentTitle returns the name that people know an event's author by, or "".
func agentTitle(author string) string {
	if t, err := findTarget(author); err == nil {
		return t.title
	}
	return ""
}
