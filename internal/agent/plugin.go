package agent

import (
	"path"

	"github.com/stateport/stateport/internal/agent/settings"
)

// Packager is a host that can install Stateport from a package in this repository, in place of setup.
type Packager interface {
	// Package returns the package's files, by their paths from the repository's root.
	Package() map[string]settings.JSON
}

// pluginVersion must rise whenever a package changes, since hosts update a package by its version.
const pluginVersion = "1.0.0"

// pluginDescription says what a package is for.
const pluginDescription = "Records your work and hands it to the next coding agent. Needs stateport on PATH."

// PluginFlag follows the host's name in a package's hooks, so that doctor knows why no settings hold them.
const PluginFlag = "--plugin"

// PluginPath returns the path of a file in a host's package.
func PluginPath(host Host, name string) string { return path.Join("plugins", host.Name(), name) }

// Manifest returns the members that describe a package to every host.
func Manifest() settings.JSON {
	return settings.JSON{Member("name", Program), Member("version", pluginVersion), Member("description", pluginDescription), Member("license", "MIT")}
}

// Marketplace lists a host's package, in the form that Claude Code and Copilot CLI read.
func Marketplace(host Host) settings.JSON {
	plugins := JSONf(`[{"name": %q, "source": %q, "description": %q}]`, Program, "./"+PluginPath(host, ""), pluginDescription)
	return settings.JSON{Member("name", Program), Member("description", pluginDescription), Maker("owner"), Member("plugins", plugins)}
}

// Maker is a member that names who made the package.
func Maker(member string) settings.Entry {
	return settings.Entry{Path: []string{member, "name"}, Value: "Stateport"}
}

// Member is a member at the top of a JSON file.
func Member(name string, value any) settings.Entry {
	return settings.Entry{Path: []string{name}, Value: value}
}
