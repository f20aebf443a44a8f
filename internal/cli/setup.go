package cli

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/engine"
)

type setupCommand struct {
	Agents     []string `arg:"" optional:"" name:"agent" help:"${hosts}, or agents-md for any other. Without one, the agents on PATH."`
	Everywhere bool     `help:"Connect the agents for this user, and record in every git repository."`
	Off        bool     `help:"Leave this repository out. Plain setup takes it back in."`
	Import     bool     `help:"Also import the conversations that the agents already have, without asking."`
	Scope      string   `enum:",local,project,user" default:"" help:"Without --everywhere: local (the default) is for you in this project, project for files to commit, user for your projects that have a store."`
	Remove     bool     `help:"Take out what the same command added. Recorded work stays."`
	DryRun     bool     `help:"Show the changes as a diff, and write nothing."`
}

// hostList names the agents that can be set up.
func hostList() string { return strings.Join(hosts.Names[agent.Installer](), ", ") }

func (s *session) user() projects.User { return projects.Of(s.Getenv) }

func (s *session) machine() setup.Machine {
	return setup.Machine{Home: s.user().Home, Getenv: s.Getenv, LookPath: exec.LookPath}
}

func (c *setupCommand) Run(s *session) error {
	if err := c.checkFlags(s); err != nil {
		return err
	}
	e, err := engine.Open(s.options()) // which, unlike s.engine, serves an agent in a repository that is left out
	switch {
	case err != nil && !c.Everywhere:
		return err
	case c.Off:
		return s.leaveOut(e)
	}
	m := s.machine()
	req := setup.Request{Scope: agent.Scope(cmp.Or(c.Scope, string(agent.LocalScope))), Everywhere: c.Everywhere, Remove: c.Remove}
	if c.Everywhere {
		req.Scope = agent.UserScope
	}
	if e != nil {
		req.Root = e.Store.Root()
	}
	if req.Targets, err = c.targets(m, req.Scope); err != nil {
		return err
	}
	changes, err := m.Plan(s.ctx, req)
	if err != nil {
		return err
	}
	if c.DryRun {
		return s.reportSetup(c, changes, nil, nil)
	}
	notes, err := c.prepareStore(s, e)
	if err != nil {
		return err
	}
	wasEverywhere := s.user().RecordsEverywhere()
	_ = setup.Apply(changes) // each change keeps its own problem
	notes = append(m.Notes(req), notes...)
	if c.Everywhere || wasEverywhere && !s.user().RecordsEverywhere() {
		notes = append(notes, s.everywhereNotes(e, c.Remove, wasEverywhere)...)
	}
	return c.finish(s, changes, notes)
}

func (c *setupCommand) checkFlags(s *session) error {
	switch {
	case s.Store != "":
		return usagef("hooks always use the project's own store; leave out --store")
	case c.Off && (c.Agents != nil || c.Everywhere || c.Import || c.Scope != "" || c.Remove || c.DryRun):
		return usagef("--off leaves this repository out for every agent, and goes with no other flag; to take it back in, run: stateport setup")
	case c.Everywhere && c.Scope != "" && c.Scope != string(agent.UserScope):
		return usagef("--everywhere connects the agents for this user; leave out --scope")
	case c.Import && (c.Remove || c.DryRun):
		return usagef("--import goes with neither --remove nor --dry-run")
	}
	return nil
}

// finish reports the changes, and imports earlier conversations if that is asked for or, on a terminal, wanted.
func (c *setupCommand) finish(s *session, changes []setup.Change, notes []string) error {
	if c.Import && s.JSON { // there is one document to print
		all, err := s.importFound(s.findConversations(c.Everywhere))
		return cmp.Or(s.reportSetup(c, changes, notes, all), err)
	}
	if err := s.reportSetup(c, changes, notes, nil); err != nil || c.Remove || s.JSON {
		return err
	}
	isNew := slices.ContainsFunc(changes, func(change setup.Change) bool { return change.Action() != setup.Keep })
	if !c.Import && (!isNew || !s.interactive()) {
		return nil
	}
	found := s.findConversations(c.Everywhere)
	if !c.Import && !s.offerImport(found) {
		return nil
	}
	all, err := s.importFound(found)
	s.printf("")
	s.summariseImports(all)
	return err
}

func (c *setupCommand) targets(m setup.Machine, scope agent.Scope) (chosen []setup.Target, err error) {
	all := setup.Targets()
	for _, name := range c.Agents {
		i := slices.IndexFunc(all, func(t setup.Target) bool { return strings.EqualFold(t.Name(), name) })
		if i < 0 {
			return nil, usagef("there is no setup for %q; choose from %s, or agents-md for any other agent", name, hostList())
		}
		if !slices.Contains(chosen, all[i]) {
			chosen = append(chosen, all[i])
		}
	}
	switch {
	case chosen != nil:
	case c.Remove && scope == agent.UserScope:
		chosen = slices.DeleteFunc(all, func(t setup.Target) bool { return t == setup.AgentsFile{} })
	case c.Remove:
		chosen = all
	default:
		chosen = m.Installed()
	}
	switch {
	case !c.Remove && !c.Everywhere && c.Scope == "" && m.User().RecordsEverywhere():
		return slices.DeleteFunc(chosen, m.IsEverywhere), nil // they need no files in the project
	case chosen == nil:
		return nil, fmt.Errorf("found none of %s on PATH; name the one to set up, or for any other agent run: stateport setup agents-md", hostList())
	}
	return chosen, nil
}
