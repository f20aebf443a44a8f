package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/engine"
)

type setupCommand struct {
	Agents []string `arg:"" optional:"" name:"agent" help:"${hosts}, or agents-md for any other. Without one, the agents on PATH."`
	Scope  string   `enum:"local,project,user" default:"local" help:"local is for you in this project, project for files to commit, user for all your projects."`
	Remove bool     `help:"Take out what setup added in that scope. Recorded work stays."`
	DryRun bool     `help:"Show the changes as a diff, and write nothing."`
}

// hostList names the agents that can be set up.
func hostList() string { return strings.Join(hosts.Names[agent.Installer](), ", ") }

func (s *session) machine() setup.Machine {
	home, _ := os.UserHomeDir() // only the user scope needs one, and it says so
	return setup.Machine{Home: home, Getenv: s.Getenv, LookPath: exec.LookPath}
}

func (c *setupCommand) Run(s *session) error {
	if s.Store != "" {
		return usagef("hooks always use the project's own store; leave out --store")
	}
	m := s.machine()
	targets, err := c.targets(m)
	if err != nil {
		return err
	}
	e, err := s.engine()
	if err != nil {
		return err
	}
	req := setup.Request{Targets: targets, Scope: agent.Scope(c.Scope), Root: e.Store().Root(), Remove: c.Remove}
	changes, err := m.Plan(s.ctx, req)
	if err != nil {
		return err
	}
	var notes []string
	if !c.DryRun {
		if notes, err = c.claimStore(e, m); err != nil {
			return err
		}
		_ = setup.Apply(changes) // each change keeps its own problem
		notes = append(m.Notes(req), notes...)
	}
	return s.reportSetup(c, changes, notes)
}

func (c *setupCommand) targets(m setup.Machine) ([]setup.Target, error) {
	all := setup.Targets()
	switch {
	case len(c.Agents) == 0 && c.Remove && c.Scope == string(agent.UserScope):
		return slices.DeleteFunc(all, func(t setup.Target) bool { return t == setup.AgentsFile{} }), nil
	case len(c.Agents) == 0 && c.Remove:
		return all, nil
	case len(c.Agents) == 0:
		if installed := m.Installed(); len(installed) > 0 {
			return installed, nil
		}
		return nil, fmt.Errorf("found none of %s on PATH; name the one to set up, or for any other agent run: stateport setup agents-md", hostList())
	}
	var chosen []setup.Target
	for _, name := range c.Agents {
		i := slices.IndexFunc(all, func(t setup.Target) bool { return strings.EqualFold(t.Name(), name) })
		if i < 0 {
			return nil, usagef("there is no setup for %q; choose from %s, or agents-md for any other agent", name, hostList())
		}
		if !slices.Contains(chosen, all[i]) {
			chosen = append(chosen, all[i])
		}
	}
	return chosen, nil
}

// claimStore makes the store, without which hooks do nothing, and returns what the user should know of it.
func (c *setupCommand) claimStore(e *engine.Engine, m setup.Machine) (notes []string, err error) {
	store := e.Store()
	if c.Remove {
		if store.Exists() {
			notes = append(notes, fmt.Sprintf("Recorded work is still in %s.", shown(store.Dir())))
		}
		if repo := e.Repo(); repo != nil {
			second := filepath.Join(repo.CommonDir, "stateport")
			if _, err := os.Stat(second); err == nil {
				notes = append(notes, fmt.Sprintf("Its second copy is in %s. To delete the work for good, remove both.", shown(second)))
			}
		}
		return notes, nil
	}
	if c.Scope == string(agent.UserScope) {
		notes = append(notes, "Hooks act only in a project that has a store. In each, run this once more, or `stateport start TITLE`.")
		// A store outside a project would gather every folder below it.
		if e.Repo() == nil || m.IsHome(store.Root()) {
			return notes, nil
		}
	}
	if err := store.Claim(); err != nil {
		return nil, fmt.Errorf("cannot create the store, so nothing was set up: %w", err)
	}
	return append(notes, fmt.Sprintf("Work is recorded in %s, which git ignores.", shown(store.Dir()))), nil
}
