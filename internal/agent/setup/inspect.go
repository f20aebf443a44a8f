package setup

import (
	"github.com/stateport/stateport/internal/agent"
)

// Status is how one host stands in a worktree.
type Status struct {
	Host string
	// Installed says that the host's program is on PATH. Ask [Machine.OnPath]
	// about [agent.Program], which the host in turn must find.
	Installed bool
	// Scopes are those in which the registration is whole. Hosts that have no
	// files of their own for the local scope show it as the project scope too.
	Scopes []agent.Scope
	// Partial is set if there is none, but part of one: its scope, and the
	// files that lack something or cannot be read.
	Partial agent.Scope
	Missing []Change
}

// Inspect returns the status of every host, for the worktree at root.
func (m Machine) Inspect(root string) []Status {
	places := []agent.Place{m.place(agent.LocalScope, root), m.place(agent.ProjectScope, root)}
	if m.Home != "" {
		places = append(places, m.place(agent.UserScope, m.Home))
	}
	var all []Status
	for _, host := range installables() {
		status := Status{Host: host.Name(), Installed: m.OnPath(host.Program())}
		best := 0
		for _, at := range places {
			if lacking := missing(host, at); len(lacking) == 0 {
				status.Scopes = append(status.Scopes, at.Scope)
			} else if n := filesWithTraces(host, at); n > best {
				best, status.Partial, status.Missing = n, at.Scope, lacking
			}
		}
		if len(status.Scopes) > 0 {
			status.Partial, status.Missing = "", nil
		}
		all = append(all, status)
	}
	return all
}

// missing returns what setting up would change, or could not.
func missing(target Target, at agent.Place) []Change {
	var changes []Change
	for _, file := range target.Registration(at).Files {
		if c := plan(target.Name(), file, false); c.Action() != Keep {
			changes = append(changes, c)
		}
	}
	return changes
}
