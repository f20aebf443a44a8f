package agent

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stateport/stateport/internal/agent/settings"
)

// Installer is a host that setup can register Stateport with.
type Installer interface {
	// Registration lists what the host's settings need to hold.
	Registration(at Place) Registration
}

// Scope says for whom a registration holds.
type Scope string

// The scopes, narrowest first.
const (
	LocalScope   Scope = "local"   // this user, in this project
	ProjectScope Scope = "project" // everyone, once the files are committed
	UserScope    Scope = "user"    // this user, in every project that has a store
)

// Place is where a registration goes.
type Place struct {
	Scope Scope
	// Dir is the root of a worktree, or for UserScope the home folder.
	Dir    string
	Getenv func(string) string
}

// Folder returns Dir joined with name, unless the user has moved that part of
// the home folder with the variable.
func (p Place) Folder(name, variable string) string {
	if moved := p.Getenv(variable); moved != "" && p.Scope == UserScope {
		return moved
	}
	return filepath.Join(p.Dir, name)
}

// Registration connects one host to Stateport.
type Registration struct {
	Files []SettingsFile
	// Folder is the host's own folder in a project. A .gitignore there hides the files below it that the local scope makes.
	Folder string
	// HooksReachWorktrees says that the host runs the main worktree's local hooks in every linked one.
	HooksReachWorktrees bool
	// Steps are what the user must still do or know, as sentences.
	Steps []string
}

// SettingsFile is Stateport's part of one of a host's files.
type SettingsFile struct {
	Path string
	// Holds names the part for the user, such as "hooks".
	Holds string
	Part  settings.Part
}

// Program is what hosts are told to run, and the name of the MCP server. It
// has no path, so settings survive an upgrade and suit every machine.
const Program = "stateport"

// Hook is an event for which a host runs "stateport hook".
type Hook struct {
	Event string
	// Tools matches the names of the tools that it is for. Empty is all.
	Tools string
}

// HookEntries registers hooks in the JSON form that the hosts share. host is the
// host's name and any flag, as in "codex --plugin". The timeout is in the host's own unit.
func HookEntries(host string, timeout int, hooks ...Hook) settings.JSON {
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	type group struct {
		Matcher string    `json:"matcher,omitempty"`
		Hooks   []handler `json:"hooks"`
	}
	// A missing program must not block the prompt. Windows PowerShell has no "||".
	command := Program + " hook " + host
	if runtime.GOOS != "windows" {
		command += " || true"
	}
	isOurs := func(item []byte) bool {
		var h struct{ Command string }
		return json.Unmarshal(item, &h) == nil && RunsHook(h.Command, host)
	}
	var entries settings.JSON
	for _, hook := range hooks {
		entries = append(entries, settings.Entry{
			Path:  []string{"hooks", hook.Event},
			Value: group{hook.Tools, []handler{{"command", command, timeout}}},
			Is:    isOurs,
			Group: "hooks",
		})
	}
	return entries
}

// RunsHook reports whether command runs the hook and nothing else. The user
// may have given the program a path.
func RunsHook(command, host string) bool {
	program, ok := strings.CutSuffix(strings.TrimSuffix(command, " || true"), " hook "+host)
	program = strings.Trim(program, `"'`)
	name := program[strings.LastIndexAny(program, `/\`)+1:]
	return ok && !strings.ContainsAny(program, ";&|\n") && strings.TrimSuffix(name, ".exe") == Program
}

// ServerEntry registers the MCP server in the JSON form that most hosts read.
func ServerEntry() settings.Entry {
	return settings.Entry{Path: []string{"mcpServers", Program}, Value: JSONf(`{"command": %q, "args": ["mcp"]}`, Program)}
}

// JSONf formats a fixed piece of JSON, whose members keep their order.
func JSONf(format string, args ...any) json.RawMessage { return fmt.Appendf(nil, format, args...) }

//go:embed script.js
var scriptHead string

// Script is the JavaScript file of a host that runs no commands as hooks. The
// body may use the function callHook, which script.js describes.
func Script(body string) settings.Block {
	return settings.Block{Begin: "// stateport:begin", End: "// stateport:end", Body: scriptHead + "\n" + body}
}
