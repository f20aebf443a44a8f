package cli

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

// conversations are the transcripts that the hosts have kept, sorted by where they belong.
type conversations struct {
	// byFolder has each worktree's, oldest first.
	byFolder map[string][]capture.Transcript
	total    int
	// unplaced counts those that were held in no repository that is recorded.
	unplaced   int
	everywhere bool
}

// findConversations looks for those of this project's worktrees, or of every repository that is not left out.
func (s *session) findConversations(everywhere bool) conversations {
	found := conversations{byFolder: map[string][]capture.Transcript{}, everywhere: everywhere}
	user := s.user()
	search := agent.Search{User: agent.User(user), Roots: []string{agent.AnyRoot}}
	var here *engine.Engine
	if !everywhere {
		var err error
		if here, err = engine.Open(s.options()); err != nil {
			return found
		}
		search = s.transcriptSearch(here)
	}
	for _, t := range capture.Discover(search) {
		var folder string
		switch repo := t.Worktree(); {
		case everywhere && user.Covers(repo), !everywhere && isWorktreeOf(repo, here.Repo) && !projects.IsLeftOut(repo):
			folder = repo.Root
		case everywhere, projects.IsLeftOut(repo):
			found.unplaced++
			continue
		default:
			folder = here.Store.Root()
		}
		found.byFolder[folder] = append(found.byFolder[folder], t)
		found.total++
	}
	return found
}

func isWorktreeOf(a, b *git.Repo) bool { return a != nil && b != nil && a.Home() == b.Home() }

func (c conversations) folders() []string { return slices.Sorted(maps.Keys(c.byFolder)) }

// offerImport asks whether to import what was found, if anything was.
func (s *session) offerImport(found conversations) bool {
	if found.total == 0 {
		return false
	}
	s.sayf("\nYour agents already have %s. Once imported, they can be searched, recalled and continued.", prose.Count(found.total, "conversation"))
	var rows [][]term.Cell
	for _, folder := range found.folders() {
		rows = append(rows, []term.Cell{{Text: fmt.Sprintf("%6d", len(found.byFolder[folder]))}, {Text: folder}})
	}
	ask := s.interviewer()
	ask.screen.Table(rows)
	answer, err := ask.line("Import them now? [Y/n] ")
	if answer = strings.ToLower(answer); err == nil && (answer == "" || answer == "y" || answer == "yes") {
		return true
	}
	later := "stateport import"
	if found.everywhere {
		later += " --everywhere"
	}
	s.sayf("To do it later: %s", later)
	return false
}

// importFound imports each conversation in its own worktree. A project that fails does not hold up the others.
func (s *session) importFound(found conversations) (all []imported, err error) {
	count := &importCount{all: found.total}
	for _, folder := range found.folders() {
		e, failure := s.openForImport(folder, found.everywhere)
		if failure != nil {
			count.done += len(found.byFolder[folder])
			err = errors.Join(err, fmt.Errorf("%s of %s left out: %w", prose.Count(len(found.byFolder[folder]), "conversation"), folder, failure))
			continue
		}
		some, failure := s.record(e, found.byFolder[folder], count)
		all, err = append(all, some...), errors.Join(err, failure)
		if s.Store == "" {
			s.user().Note(e.Store)
		}
	}
	if found.unplaced > 0 {
		s.sayf("Skipped %s held outside a git repository, or in one that has gone or is left out.", prose.Count(found.unplaced, "conversation"))
	}
	return all, err
}

// openForImport opens a worktree. One that the user has not named gets a store only as it would at a first prompt.
func (s *session) openForImport(folder string, unnamed bool) (*engine.Engine, error) {
	opts := s.options()
	opts.Dir, opts.KeepReading = folder, true
	if opts.Store != "" && !filepath.IsAbs(opts.Store) {
		opts.Store, _ = filepath.Abs(filepath.Join(s.Dir, opts.Store)) // Open has been in that folder
	}
	e, err := capture.Open(opts)
	if err != nil || !unnamed {
		return e, err
	}
	if _, err := s.user().Begin(s.ctx, e.Store, e.Repo); err != nil {
		return nil, err
	}
	if !e.Store.Owned() {
		return nil, errors.New("the repository or its .stateport folder is not known to be yours; if it is, run there: stateport setup --import")
	}
	return e, nil
}

// summariseImports gives a row to each project.
func (s *session) summariseImports(all []imported) {
	added := map[string]int{}
	for _, one := range all {
		if one.Added > 0 {
			added[one.Project]++
		}
	}
	if len(added) == 0 {
		s.printf("There is no new conversation to import.")
		return
	}
	var rows [][]term.Cell
	for _, project := range slices.Sorted(maps.Keys(added)) {
		rows = append(rows, []term.Cell{{Text: project}, layout.Dim("imported " + prose.Count(added[project], "conversation"))})
	}
	s.out.Table(rows)
}
