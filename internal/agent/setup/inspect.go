package setup

import (
	"encoding/json"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/agent/settings"
	"github.com/stateport/stateport/internal/sys/git"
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
	// Outdated is a scope whose script is not as this version writes it. An earlier version's script still records.
	Outdated agent.Scope
}

// Inspect returns the status of every host, for the worktree at root.
func (m Machine) Inspect(root string) []Status {
	var all []Status
	installed := m.Installed()
	for _, host := range hostTargets() {
		status := Status{Host: host.Name(), Installed: slices.Contains(installed, host)}
		best := 0
		for _, at := range m.places(root) {
			if lacking, outdated := compare(host, at); len(lacking) == 0 {
				status.Scopes = append(status.Scopes, at.Scope)
				if outdated && status.Outdated == "" {
					status.Outdated = at.Scope
				}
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

// isWhole reports whether a target is registered in a place, if only by an earlier version.
func isWhole(target Target, at agent.Place) bool {
	lacking, _ := compare(target, at)
	return lacking == nil
}

// compare returns what setting up would add, or could not, and whether it would also renew a script.
func compare(target Target, at agent.Place) (lacking []Change, outdated bool) {
	for _, file := range target.Registration(at).Files {
		_, isScript := file.Part.(settings.Block)
		switch c := plan(target.Name(), file, false); {
		case c.Action() == Keep:
		case isScript && c.Action() == Update && hasTrace(file):
			outdated = true
		default:
			lacking = append(lacking, c)
		}
	}
	return lacking, outdated
}

// HasHooks reports whether any of a host's hooks are registered for the worktree at root. They are in the first of its files.
func (m Machine) HasHooks(host agent.Host, root string) bool {
	target, ok := host.(Target)
	places := m.places(root)
	if repo := git.At(root); ok && repo != nil && target.Registration(places[0]).HooksReachWorktrees {
		places = append(places, m.place(agent.LocalScope, repo.Home()))
	}
	return ok && slices.ContainsFunc(places, func(at agent.Place) bool { return hasTrace(target.Registration(at).Files[0]) })
}

// HooksDisabledIn returns the file in which disableAllHooks keeps a host from running
// hooks in the worktree at root, or "". The narrowest scope that has the setting decides.
func (m Machine) HooksDisabledIn(hostName, root string) string {
	named, _ := hosts.Named(hostName)
	host, ok := named.(Target)
	if !ok {
		return ""
	}
	for _, at := range m.places(root) {
		for _, file := range host.Registration(at).Files {
			if disabled := readSwitch(file.Path); disabled != nil && *disabled {
				return file.Path
			} else if disabled != nil {
				return ""
			}
		}
	}
	return ""
}

// readSwitch returns nil for a file that is missing, is no JSON or lacks the setting.
func readSwitch(path string) *bool {
	var settings struct {
		DisableAllHooks *bool `json:"disableAllHooks"`
	}
	content, _ := read(path)
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	_ = json.Unmarshal(content, &settings)
	return settings.DisableAllHooks
}
