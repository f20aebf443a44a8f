package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/records"
	"github.com/stateport/stateport/internal/records/importer"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

type importCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"A transcript, another tool's store or a project that has one, or a Stateport store. Without one, all of this project's conversations."`

	Everywhere bool `help:"Import the conversations of every git repository that is not left out."`
}

var errLeftOut = errors.New("this repository is left out, so no agent is recorded here; to take it back in: stateport setup")

// importResult is what import prints as JSON.
type importResult struct {
	Items []imported `json:"items"`
}

// imported is what came of one transcript or store.
type imported struct {
	Path string `json:"path"`
	// Project is the folder of the project that a conversation went to.
	Project string `json:"project,omitempty"`
	// From names the agent or tool that wrote it.
	From     string   `json:"from"`
	PortIDs  []string `json:"port_ids"`
	Added    int      `json:"added"`
	Updated  int      `json:"updated"`
	Unmapped []string `json:"unmapped"`
	// unit is what Added and Updated count.
	unit string
}

func importedFrom(path, from, unit string, result engine.Imported) imported {
	return imported{Path: path, From: from, PortIDs: orEmpty(result.PortIDs), Added: result.Added, Updated: result.Updated, Unmapped: orEmpty(result.Unmapped), unit: unit}
}

func (c *importCommand) Run(s *session) error {
	if c.Everywhere {
		if c.Paths != nil || s.Store != "" {
			return usagef("--everywhere finds each project's conversations and its store; leave out the path and --store")
		}
		all, err := s.importFound(s.findConversations(true))
		return errors.Join(s.result(importResult{orEmpty(all)}, func() { s.summariseImports(all) }), err)
	}
	e, err := s.quickEngine()
	if err != nil {
		return err
	}
	if s.Store == "" && projects.IsLeftOut(e.Repo) {
		return errLeftOut
	}
	var all []imported
	var failures []error
	if len(c.Paths) == 0 {
		if all, err = s.importFound(s.findConversations(false)); all == nil && err == nil {
			s.sayf("No conversation was found for this project. To import one from elsewhere: stateport import FILE")
		}
		failures = append(failures, err)
		defer s.pointToOtherTools(e.Store.Root())
	}
	// One bad path does not hold up the others.
	for _, path := range c.Paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.Dir, path)
		}
		some, err := s.importPath(e, path)
		all, failures = append(all, some...), append(failures, err)
	}
	if err = errors.Join(failures...); err != nil && len(all) == 0 {
		return err
	}
	return errors.Join(s.reportImports(all), err)
}

// importPath takes a path for a transcript unless it is a store, or holds one.
func (s *session) importPath(e *engine.Engine, path string) (all []imported, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %s", shown(path))
	}
	if dir := otherStateportStore(e, path); dir != "" {
		result, err := e.ImportPorts(s.ctx, dir)
		if err != nil {
			return nil, err
		}
		all = append(all, importedFrom(dir, "Stateport", "port", result))
	}
	stores, err := importer.Read(path)
	switch {
	case errors.Is(err, importer.ErrNoStore) && all != nil:
		return all, nil
	case errors.Is(err, importer.ErrNoStore):
		if all, err = s.importTranscripts(e, path); errors.Is(err, agent.ErrNotTranscript) {
			err = fmt.Errorf("%w, nor a store of claude-state-drift, ClaudeState, Projitive or another worktree's Stateport (this project's own needs no import)", err)
		}
		return all, err
	}
	for _, store := range stores {
		result, err := records.Import(s.ctx, e, store)
		if err != nil {
			return all, err
		}
		all = append(all, importedFrom(store.Path, store.Tool, "record", result))
	}
	return all, err
}

// otherStateportStore returns the store with ports at or in path, unless it is this project's own.
func otherStateportStore(e *engine.Engine, path string) string {
	own, _ := os.Stat(e.Store.Dir()) // there may be none yet
	for _, dir := range []string{filepath.Join(path, ".stateport"), path} {
		info, _ := os.Stat(dir)
		_, noState := os.Stat(filepath.Join(dir, "state.json"))
		ports, _ := os.ReadDir(filepath.Join(dir, "ports"))
		if len(ports) > 0 && (noState == nil || filepath.Base(dir) == ".stateport") && !os.SameFile(own, info) {
			return dir
		}
	}
	return ""
}

func (s *session) pointToOtherTools(root string) {
	stores, _ := importer.Read(root) // nobody asked for them, so a look-alike is no failure
	for _, store := range stores {
		s.sayf("This project also has records of %s, which are imported when named: stateport import %s", store.Tool, shown(store.Path))
	}
}

func (s *session) reportImports(all []imported) error {
	return s.result(importResult{orEmpty(all)}, func() {
		for _, one := range all {
			s.showImport(one)
		}
	})
}

func (s *session) showImport(one imported) {
	const mostNotes = 20
	var did []string
	if one.Added > 0 {
		did = append(did, "added "+prose.Count(one.Added, one.unit))
	}
	if one.Updated > 0 {
		did = append(did, "updated "+prose.Count(one.Updated, one.unit))
	}
	summary := "nothing new"
	if did != nil {
		summary = fmt.Sprintf("%s (%s)", strings.Join(did, ", "), prose.List(one.PortIDs, 3))
	}
	s.printf("%s, %s: %s", one.From, shown(one.Path), summary)
	for _, note := range one.Unmapped[:min(len(one.Unmapped), mostNotes)] {
		s.printf("  - %s", term.Line(note))
	}
	if more := len(one.Unmapped) - mostNotes; more > 0 {
		s.printf("  - and %d more, which --json lists", more)
	}
}
