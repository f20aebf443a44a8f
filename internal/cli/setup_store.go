package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/prose"
)

// prepareStore makes this project's store, without which hooks do nothing, and returns what the user should know of it.
func (c *setupCommand) prepareStore(s *session, e *engine.Engine) (notes []string, err error) {
	switch {
	case c.Everywhere:
		return nil, nil
	case c.Remove:
		return whereWorkIs(e), nil
	case c.Scope == string(agent.UserScope):
		if !s.user().RecordsEverywhere() {
			notes = append(notes, "Hooks act only in a project that has a store. To record in every repository: stateport setup --everywhere")
		}
		// A store outside a project would gather every folder below it.
		if e.Repo == nil || s.machine().IsHome(e.Store.Root()) || projects.IsLeftOut(e.Repo) {
			return notes, nil
		}
	case c.Agents == nil && s.machine().IsHome(e.Store.Root()):
		return nil, errors.New("a store in the home folder would gather every folder below it; run this in a project, or add --everywhere")
	case projects.IsLeftOut(e.Repo):
		if err := projects.TakeIn(e.Repo); err != nil {
			return nil, fmt.Errorf("cannot take this repository back in: %w", err)
		}
		notes = append(notes, "This repository is no longer left out.")
	}
	if err := e.Store.Claim(); err != nil {
		return nil, fmt.Errorf("cannot create the store, so nothing was set up: %w", err)
	}
	s.user().Note(e.Store)
	return append(notes, fmt.Sprintf("Work is recorded in %s, which git ignores.", shown(e.Store.Dir()))), nil
}

// whereWorkIs names the folders that hold what a project has recorded.
func whereWorkIs(e *engine.Engine) (notes []string) {
	if e.Store.Exists() {
		notes = append(notes, fmt.Sprintf("Recorded work is still in %s.", shown(e.Store.Dir())))
	}
	if repo := e.Repo; repo != nil {
		second := filepath.Join(repo.CommonDir, "stateport")
		if _, err := os.Stat(second); err == nil {
			notes = append(notes, fmt.Sprintf("Its second copy is in %s.", shown(second)))
		}
		if _, err := os.Stat(second + "-saved"); err == nil {
			notes = append(notes, fmt.Sprintf("The files that pull and undo replaced are in %s.", shown(second+"-saved")))
		}
	}
	if len(notes) > 1 {
		notes = append(notes, "To delete the work for good, remove all of these folders.")
	}
	return notes
}

// everywhereNotes says what will be recorded and where, or once that is undone what is left. e may be nil.
func (s *session) everywhereNotes(e *engine.Engine, removed, wasOn bool) (notes []string) {
	user := s.user()
	switch isOn := user.RecordsEverywhere(); {
	case removed && wasOn && !isOn:
		var stores []string
		for _, dir := range user.List() {
			if _, err := os.Stat(filepath.Join(dir, ".stateport")); err == nil {
				stores = append(stores, shown(dir))
			}
		}
		user.DeleteState()
		if stores != nil {
			notes = append(notes, fmt.Sprintf("Recorded work is still in .stateport and .git/stateport of %s:\n    %s", prose.Count(len(stores), "project"), strings.Join(stores, "\n    ")))
		}
	case !removed && isOn:
		notes = []string{
			"From its first prompt, an agent's work in any git repository of yours is recorded: prompts, replies, commands, the results of checks, and snapshots of the code. Secrets of known forms are taken out of the text.",
			"The record stays on this machine, in that repository's .stateport folder, which git ignores. A second copy is in its .git folder.",
			"To leave a repository out, run there: stateport setup --off",
		}
		if e != nil && projects.IsLeftOut(e.Repo) {
			notes = append(notes, "This repository stays left out. To take it back in: stateport setup")
		}
	}
	return notes
}

// leaveOut is setup --off.
func (s *session) leaveOut(e *engine.Engine) error {
	switch repo := e.Repo; {
	case repo == nil:
		return errors.New("this is not a git repository; agents are recorded here only while there is a .stateport folder")
	case s.user().HoldsHome(repo.Root):
		return errors.New("this repository holds your home folder, which --everywhere never records; run this in the repository to leave out")
	}
	path, err := projects.LeaveOut(e.Repo)
	if err != nil {
		return fmt.Errorf("cannot leave this repository out: %w", err)
	}
	notes := []string{"No agent is recorded in this repository, its worktrees or the repositories inside it from now on. To take it back in: stateport setup"}
	if kept := whereWorkIs(e); len(kept) == 1 {
		notes = append(notes, kept[0]+" To delete it, remove that folder.")
	} else {
		notes = append(notes, kept...)
	}
	files := []setupFile{{Agent: agent.Program, Path: path, Action: "create", Holds: "leaves this repository out"}}
	return s.result(setupResult{Files: files, Notes: notes}, func() { s.showNotes(notes) })
}
