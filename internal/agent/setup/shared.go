package setup

import (
	"bytes"
	"slices"

	"github.com/stateport/stateport/internal/agent"
)

// Two hosts may read one file, as Claude Code and Copilot CLI do .mcp.json. Stateport's
// part of it stays while either is set up, and is no sign that the other is.

// readers returns the hosts that are registered through the file at path, in the order of their list.
func readers(at agent.Place, path string) []Target {
	return slices.DeleteFunc(hostTargets(), func(host Target) bool {
		return !slices.ContainsFunc(host.Registration(at).Files, func(file agent.SettingsFile) bool { return file.Path == path })
	})
}

// inUse reports whether a host has some of its registration in a file that no other host reads.
func inUse(host Target, at agent.Place) bool {
	scopes := []agent.Scope{agent.LocalScope, agent.ProjectScope}
	if at.Scope == agent.UserScope {
		scopes = []agent.Scope{at.Scope}
	}
	for _, at.Scope = range scopes {
		for _, file := range host.Registration(at).Files {
			if len(readers(at, file.Path)) == 1 && hasTrace(file) {
				return true
			}
		}
	}
	return false
}

// neededByOthers reports whether a file serves a host that is in use and is not among those named.
func neededByOthers(at agent.Place, path string, named ...Target) bool {
	return slices.ContainsFunc(readers(at, path), func(other Target) bool { return !slices.Contains(named, other) && inUse(other, at) })
}

// filesWithTraces counts the files that show that a host was set up. A shared file counts
// only for the first host that reads it, and only if no other host that reads it is in use.
func filesWithTraces(host Target, at agent.Place) (n int) {
	for _, file := range host.Registration(at).Files {
		if hasTrace(file) && readers(at, file.Path)[0] == host && !neededByOthers(at, file.Path, host) {
			n++
		}
	}
	return n
}

// hasTrace reports whether a file holds some of Stateport's part, or mentions Stateport and cannot be parsed.
func hasTrace(file agent.SettingsFile) bool {
	c := plan("", file, true)
	return c.Action() != Keep && bytes.Contains(c.Before, []byte(agent.Program))
}
