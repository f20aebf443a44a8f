package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/internal/text/textdiff"
)

// setupFile is what setup did, or would do, to one file.
type setupFile struct {
	Agent   string       `json:"agent"`
	Path    string       `json:"path"`
	Action  setup.Action `json:"action"`
	Holds   string       `json:"holds"`
	Diff    string       `json:"diff,omitempty"`
	Problem string       `json:"problem,omitempty"`
	Snippet string       `json:"snippet,omitempty"`
}

// setupResult is what setup prints as JSON.
type setupResult struct {
	Files    []setupFile `json:"files"`
	Notes    []string    `json:"notes"`
	Imported []imported  `json:"imported,omitempty"`
}

func (s *session) reportSetup(c *setupCommand, changes []setup.Change, notes []string, imports []imported) error {
	var files []setupFile
	for _, change := range changes {
		file := setupFile{Agent: change.Target, Path: change.Path, Action: change.Action(), Holds: change.Holds}
		switch {
		case file.Action == setup.Keep && c.Remove:
			continue
		case file.Action == setup.Skip:
			file.Problem, file.Snippet = change.Problem.Error(), change.Snippet()
		case c.DryRun:
			file.Diff = diffOf(change)
		}
		files = append(files, file)
	}
	result := setupResult{orEmpty(files), orEmpty(notes), imports}
	if err := s.result(result, func() { s.showSetup(c, files, notes) }); err != nil {
		return err
	}
	skipped := slices.DeleteFunc(files, func(f setupFile) bool { return f.Action != setup.Skip })
	for _, f := range skipped {
		verb := "add this to it"
		if c.Remove {
			verb = "take this out of it"
		}
		s.sayf("\nstateport: %s was left alone: %s. Mend it and run this again, or %s by hand:\n\n%s", shown(f.Path), term.Line(f.Problem), verb, f.Snippet)
	}
	if len(skipped) > 0 {
		return errReported
	}
	return nil
}

func diffOf(change setup.Change) string {
	from := filepath.ToSlash(shown(change.Path))
	to := from
	switch change.Action() {
	case setup.Create:
		from = "/dev/null"
	case setup.Delete:
		to = "/dev/null"
	}
	return textdiff.Unified(from, to, string(change.Before), string(change.After))
}

func (s *session) showSetup(c *setupCommand, files []setupFile, notes []string) {
	if c.DryRun {
		for _, f := range files {
			fmt.Fprint(s.out, term.Block(f.Diff))
		}
		if !slices.ContainsFunc(files, func(f setupFile) bool { return f.Diff != "" }) {
			s.sayf("Nothing would change.")
		}
		return
	}
	done := map[setup.Action]term.Cell{
		setup.Create: {Text: "created", Colour: term.Green},
		setup.Update: {Text: "updated", Colour: term.Green},
		setup.Delete: {Text: "deleted", Colour: term.Green},
		setup.Keep:   {Text: "unchanged", Colour: term.Dim},
		setup.Skip:   {Text: "left alone", Colour: term.Red},
	}
	var rows [][]term.Cell
	for _, f := range files {
		rows = append(rows, []term.Cell{{Text: f.Agent}, done[f.Action], {Text: shown(f.Path)}, {Text: f.Holds, Colour: term.Dim}})
	}
	s.out.Table(rows)
	switch {
	case len(files) > 0 || !c.Remove:
	case c.Everywhere:
		s.printf("There is nothing to remove: recording everywhere is not on.")
	default:
		s.printf("There is nothing to remove in the %s scope.", cmp.Or(c.Scope, "local"))
	}
	if len(notes) > 0 && (len(files) > 0 || c.Remove) {
		s.printf("")
	}
	s.showNotes(notes)
}

func (s *session) showNotes(notes []string) {
	for _, note := range notes {
		first, rest, _ := strings.Cut(note, "\n")
		s.printf("- %s", layout.Join("\n", strings.Join(layout.Wrap(first, s.out.Width()-2), "\n  "), rest))
	}
}
