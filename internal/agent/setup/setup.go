// Package setup registers Stateport with coding agents, and takes it out
// again. [Machine.Plan] works out the changes without writing, [Apply] makes
// them, and [Machine.Inspect] says what is in place.
package setup

import (
	"context"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/git"
)

// Machine is what setup needs to know of the computer.
type Machine struct {
	// Home is the user's home folder, or empty if there is none.
	Home     string
	Getenv   func(string) string
	LookPath func(program string) (string, error)
}

// Target is something to register with: a host, or [AgentsFile].
type Target interface {
	Name() string
	agent.Installer
}

// hostTargets returns the targets that are hosts.
func hostTargets() (targets []Target) {
	for _, host := range hosts.With[Target]() {
		targets = append(targets, host.Ability)
	}
	return targets
}

// Targets returns every target.
func Targets() []Target { return append(hostTargets(), AgentsFile{}) }

// Installed returns the hosts whose programs are on PATH.
func (m Machine) Installed() (found []Target) {
	for _, host := range hosts.With[Target]() {
		if m.OnPath(host.Name()) {
			found = append(found, host.Ability)
		}
	}
	return found
}

// OnPath reports whether a program can be run by its name alone.
func (m Machine) OnPath(program string) bool {
	_, err := m.LookPath(program)
	return err == nil
}

// IsHome reports whether dir is the home folder.
func (m Machine) IsHome(dir string) bool { return sameFile(dir, m.Home) }

// Request says what to set up.
type Request struct {
	Targets []Target
	Scope   agent.Scope
	// Root is the root of the current worktree, or of a project without git.
	Root string
	// Everywhere goes with the user scope, and lets hooks make a store in any repository.
	Everywhere bool
	Remove     bool
}

// Plan returns a Change for each file that the request concerns, changed or not.
func (m Machine) Plan(ctx context.Context, r Request) ([]Change, error) {
	if r.Scope == agent.UserScope {
		if err := m.checkUserScope(r); err != nil {
			return nil, err
		}
		if r.Everywhere || r.Remove {
			return m.planEverywhere(r), nil
		}
	}
	var changes []Change
	for _, target := range r.Targets {
		dirs, err := m.dirs(ctx, r, target)
		if err != nil {
			return nil, err
		}
		for _, dir := range dirs {
			for _, change := range planAt(target, m.place(r.Scope, dir), r) {
				if !slices.ContainsFunc(changes, func(c Change) bool { return c.Path == change.Path }) {
					changes = append(changes, change)
				}
			}
		}
	}
	return changes, nil
}

// Mirror sets up the worktree at to with the hosts that are set up at from.
// Files that git brought along are left as they are.
func (m Machine) Mirror(from, to string) error {
	var changes []Change
	for _, host := range hostTargets() {
		if isWhole(host, m.place(agent.LocalScope, from)) {
			changes = append(changes, planAt(host, m.place(agent.LocalScope, to), Request{})...)
		} else if isWhole(host, m.place(agent.ProjectScope, from)) {
			changes = append(changes, planAt(host, m.place(agent.ProjectScope, to), Request{})...)
		}
	}
	return Apply(changes)
}

func (m Machine) place(scope agent.Scope, dir string) agent.Place {
	return agent.Place{Scope: scope, Dir: dir, Getenv: m.Getenv}
}

// places returns every place whose settings hold in the worktree at root, narrowest first.
func (m Machine) places(root string) []agent.Place {
	places := []agent.Place{m.place(agent.LocalScope, root), m.place(agent.ProjectScope, root)}
	if m.Home != "" {
		places = append(places, m.place(agent.UserScope, m.Home))
	}
	return places
}

func (m Machine) checkUserScope(r Request) error {
	if slices.Contains(r.Targets, Target(AgentsFile{})) {
		return fault.New(fault.Plain, "%s belongs to a project; leave out %s user and %s", AgentsFile{}.Name(), fault.Arg("scope"), fault.Arg("everywhere"))
	}
	if m.Home == "" {
		return fault.New(fault.Plain, "there is no home folder for the user's settings; set HOME")
	}
	return nil
}

// dirs returns the folders in which a request registers a target.
func (m Machine) dirs(ctx context.Context, r Request, target Target) ([]string, error) {
	_, isHost := target.(agent.Host)
	switch repo := git.At(r.Root); {
	case r.Scope == agent.UserScope:
		return []string{m.Home}, nil
	case isHost && m.IsHome(r.Root):
		return nil, fault.New(fault.Plain, "settings in the home folder hold for every project; run this in a project, or add %s", fault.Arg("everywhere"))
	case isHost && r.Scope == agent.LocalScope && repo != nil:
		// Git does not carry these files to the other worktrees, and Codex
		// takes a linked worktree's hooks from the main one.
		return Worktrees(ctx, repo)
	}
	return []string{r.Root}, nil
}

// planAt plans for one of a request's targets in one folder.
func planAt(target Target, at agent.Place, r Request) []Change {
	var changes []Change
	registration := target.Registration(at)
	for _, file := range registration.Files {
		if !r.Remove || !neededByOthers(at, file.Path, r.Targets...) {
			changes = append(changes, plan(target.Name(), file, r.Remove))
		}
	}
	switch {
	case at.Scope == agent.UserScope || registration.Folder == "":
	case at.Scope == agent.LocalScope && !r.Remove:
		changes = hide(changes, registration.Folder)
	default:
		changes = reveal(changes, registration.Folder)
	}
	for i := range changes {
		changes[i].dir = at.Dir
	}
	return changes
}
