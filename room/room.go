// Package room renders a port's Replay Room, and guards generated files: each
// carries a hash of its content, and one that no longer matches is never overwritten.
//
// [Render] makes the files and [Write] puts them on disk.
package room

import (
	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/timeline"
)

// Input is what a room is made from.
type Input struct {
	// State is the fold at the port's last event.
	State *timeline.State
	// Present is the code at that event, and is Frozen.
	Present capsule.Present
	// Budget is that of the capsules; zero is the default.
	Budget int
	// Redact removes secrets from a text. It must be set.
	Redact func(string) string
}

// targets are those that a room holds a capsule for. The list is part of the room's format, and does not grow
// with the hosts: the generic capsule has the same facts.
var targets = []string{"generic", "codex", "claude", "gemini"}

// CapsuleName returns the name of a target's capsule in a room.
func CapsuleName(target string) string { return "capsule." + target + ".md" }

// Names returns the names of the files that [Render] makes.
func Names() (names []string) {
	for _, file := range plainFiles {
		names = append(names, file.name)
	}
	for _, target := range targets {
		names = append(names, CapsuleName(target))
	}
	return names
}

// plainFiles are the files beside the capsules. Each redacts the recorded texts that it holds.
var plainFiles = []struct {
	name   string
	render func(Input) string
}{
	{"replay.md", Input.replay},
	{"decisions.md", Input.decisions},
	{"files.changed", Input.changedFiles},
	{"commands.log", Input.commands},
	{"continue.sh", Input.continueScript},
}

// Render returns the files of the room.
func Render(in Input) ([]File, error) {
	var files []File
	for _, file := range plainFiles {
		files = append(files, File{Name: file.name, Content: file.render(in)})
	}
	for _, target := range targets {
		c, err := capsule.Render(in.State, in.Present, capsule.Options{Target: target, Budget: in.Budget})
		if err != nil {
			return nil, err
		}
		files = append(files, File{Name: CapsuleName(target), Content: in.Redact(c.Text)})
	}
	return files, nil
}

// continueScript finds the store from its own place, so it works from any folder
// and after a move. A port id is letters, digits and dashes, and needs no quoting.
func (in Input) continueScript() string {
	p := in.State.Port
	return `#!/usr/bin/env sh
# Previews the continuation. Pass --start, --from EVENT or --for AGENT to do more.
set -eu
store=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
case $store in
*/.stateport) exec stateport -C "$store/.." continue ` + p.ID + ` "$@" ;;
*) exec stateport --store "$store" continue ` + p.ID + ` "$@" ;;
esac
`
}
