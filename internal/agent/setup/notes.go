package setup

import (
	"fmt"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/sys/git"
)

// Notes returns what the user must still do, or know, once a request has been applied.
func (m Machine) Notes(r Request) []string {
	if r.Remove && r.Root == "" {
		return nil
	}
	if r.Remove {
		return m.stillRegistered(r)
	}
	if len(r.Targets) == 0 {
		return []string{"Your agents are connected everywhere already, so this project needs no settings of its own."}
	}
	var notes []string
	if !m.OnPath(agent.Program) {
		notes = append(notes, "Put stateport on your PATH. Until then no agent can run it.")
	}
	for _, target := range r.Targets {
		notes = append(notes, target.Registration(m.place(r.Scope, r.Root)).Steps...)
	}
	notes = append(notes, "Restart any agent that is already running. It may record nothing until then.")
	notes = append(notes, m.laterWorktrees(r)...)
	if r.Scope == agent.ProjectScope {
		notes = append(notes, "Commit these files. Hooks do nothing in another clone until `stateport setup` has been run there.")
	}
	return notes
}

func (m Machine) stillRegistered(r Request) []string {
	var notes []string
	for _, status := range m.Inspect(r.Root) {
		if !slices.ContainsFunc(r.Targets, func(t Target) bool { return t.Name() == status.Host }) {
			continue
		}
		if _, everywhere := m.connection(status.Host); everywhere {
			notes = append(notes, status.Host+" is also set up everywhere. `stateport setup --off` leaves this repository out.")
		} else if scope := append(status.Scopes, status.Partial)[0]; scope != "" && scope != r.Scope {
			notes = append(notes, fmt.Sprintf("%s is also set up in the %s scope: `stateport setup %[1]s --scope %[2]s --remove`.", status.Host, scope))
		}
	}
	return notes
}

// laterWorktrees returns a note if the request leaves a host that will not record in a worktree added later.
func (m Machine) laterWorktrees(r Request) []string {
	needsAgain := func(target Target) bool {
		_, isHost := target.(agent.Host)
		return isHost && !target.Registration(m.place(r.Scope, r.Root)).HooksReachWorktrees
	}
	if r.Scope != agent.LocalScope || git.At(r.Root) == nil || !slices.ContainsFunc(r.Targets, needsAgain) {
		return nil
	}
	return []string{"After `git worktree add`, run this command again, so that agents record in the new worktree too."}
}
