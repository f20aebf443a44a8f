// Package opencode adapts opencode, versions 1 and 2.
//
// Its conversations are rows in one SQLite database, so a transcript's name is
// the database's path, "#" and the session's id. An exported session is a file of JSON.
package opencode

import (
	"bytes"
	"context"
	_ "embed"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/settings"
)

// Host is the adapter for opencode.
type Host struct{ agent.Profile }

// New returns the adapter.
func New() Host {
	return Host{agent.Profile{
		Command:       "opencode",
		Product:       "opencode",
		MarkAdvice:    "Or use the stateport mark tool.", // the two versions spell the tool's name differently
		ShellVariable: "OPENCODE",
		IDVariable:    "OPENCODE_SESSION_ID",
		FlatAnswers:   true,
	}}
}

const standalone = "--standalone"

// LaunchArgs implements agent.Launcher.
func (Host) LaunchArgs(l agent.Launch) []string {
	flags := slices.Concat(l.Flags, l.IfResumed("--session", l.Conversation))
	if !l.Headless {
		return append(flags, l.PromptFlag("--prompt", "")...)
	}
	if strings.HasPrefix(l.Prompt, "-") { // version 2 takes what follows "--" twice
		l.Prompt = " " + l.Prompt
	}
	return append([]string{"run", l.Prompt}, flags...)
}

// StandaloneFlag implements agent.Served. Only version 2 has a background service, and version 1 refuses the flag.
func (Host) StandaloneFlag(ctx context.Context, program string) string {
	if help, _ := exec.CommandContext(ctx, program, "--help").CombinedOutput(); bytes.Contains(help, []byte(standalone)) {
		return standalone
	}
	return ""
}

// Forgets implements agent.Forgetful. The terminal interface of version 1 drops the prompt when it opens a session.
func (Host) Forgets(l agent.Launch) bool { return !l.Headless && !slices.Contains(l.Flags, standalone) }

//go:embed plugin.js
var plugin string

// Registration implements agent.Installer.
func (Host) Registration(at agent.Place) agent.Registration {
	// Not .opencode itself for the .gitignore: opencode writes its own there, unless it finds one.
	plugins, config := filepath.Join(at.Dir, ".opencode", "plugins"), at.Dir
	var steps []string
	switch at.Scope {
	case agent.LocalScope:
		steps = []string{"opencode reads MCP servers from opencode.json, which is not hidden from git. Commit it or ignore it."}
	case agent.UserScope:
		config = filepath.Join(at.Folder(".config", "XDG_CONFIG_HOME"), "opencode")
		plugins = filepath.Join(config, "plugins")
	}
	server := settings.Entry{
		Path:  []string{"mcp", agent.Program},
		Value: agent.JSONf(`{"type": "local", "command": [%q, "mcp"]}`, agent.Program),
	}
	stamp := agent.Member("$schema", "https://opencode.ai/config.json")
	return agent.Registration{Steps: steps, Folder: plugins, Files: []agent.SettingsFile{
		{Path: filepath.Join(plugins, agent.Program+".js"), Holds: "plugin", Part: agent.Script(plugin)},
		{Path: filepath.Join(config, "opencode.json"), Holds: "MCP server", Part: settings.Stamped{JSON: settings.JSON{server}, Stamp: stamp}},
	}}
}
