package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/term"
)

// importTranscripts imports a file, or the files of a folder.
func (s *session) importTranscripts(e *engine.Engine, path string) ([]imported, error) {
	found, err := transcriptsAt(path, s.transcriptSearch(e))
	if err != nil {
		return nil, err
	}
	capture.SortByAge(found)
	all, err := s.record(e, found, &importCount{all: len(found)})
	switch {
	case all != nil || err != nil:
		return all, err
	case len(found) == 1 && found[0].Path == path:
		return nil, fmt.Errorf("%s: %w", path, capture.ErrEmptyTranscript)
	}
	return nil, fmt.Errorf("%s: %w", shown(path), agent.ErrNotTranscript)
}

// importCount is how far an import of several conversations has come.
type importCount struct{ done, all int }

// record imports transcripts in order, and passes over those in which nothing happened.
func (s *session) record(e *engine.Engine, found []capture.Transcript, count *importCount) (all []imported, err error) {
	var imports []*capture.Import
	for i, t := range found {
		for _, next := range found[len(imports):min(i+2, len(found))] { // this one and the one after it
			imports = append(imports, capture.NewImport(s.ctx, e, next.Host, next.Path))
		}
		count.done++
		s.showCount(count.done, count.all)
		progress, done := s.showProgress(t.Path)
		result, failure := imports[i].Record(s.ctx, progress)
		imports[i] = nil // so that what it read can go
		done()
		if failure == nil {
			one := importedFrom(t.Path, t.Host.Title(), "event", result)
			one.Project = filepath.Dir(e.Store.Dir())
			all = append(all, one)
		} else if !errors.Is(failure, capture.ErrEmptyTranscript) {
			err = errors.Join(err, failure)
		}
	}
	return all, err
}

// transcriptSearch asks for the conversations of this project, in any of its worktrees.
func (s *session) transcriptSearch(e *engine.Engine) agent.Search {
	search := agent.Search{User: agent.User(s.user()), Roots: []string{e.Store.Root()}}
	if repo := e.Repo; repo != nil {
		if roots, err := setup.Worktrees(s.ctx, repo); err == nil { // without the git program, this one must do
			search.Roots = roots
		}
	}
	// A host may know the project by a path through a symbolic link.
	for dir, _ := filepath.Abs(s.Dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, _ := filepath.EvalSymlinks(dir); resolved == search.Roots[0] && resolved != dir {
			search.Roots = append(search.Roots, dir)
		}
	}
	return search
}

// transcriptsAt returns those of a file, or of the JSON files directly in a folder.
func transcriptsAt(path string, search agent.Search) (found []capture.Transcript, err error) {
	entries, _ := os.ReadDir(path) // then it is a file
	if entries == nil {
		return transcriptsIn(path, search)
	}
	for _, entry := range slices.DeleteFunc(entries, fs.DirEntry.IsDir) {
		if strings.HasPrefix(strings.ToLower(filepath.Ext(entry.Name())), ".json") {
			one, _ := transcriptsIn(filepath.Join(path, entry.Name()), search) // a folder holds other files too
			found = append(found, one...)
		}
	}
	return found, nil
}

// transcriptsIn returns a file that is one transcript, or those in a database that the search asks for.
func transcriptsIn(path string, search agent.Search) (found []capture.Transcript, err error) {
	for _, host := range hosts.With[agent.Database]() {
		names, ok := host.Ability.Conversations(path, search)
		for _, name := range names {
			found = append(found, capture.NewTranscript(host.Host, name))
		}
		if ok && found == nil {
			return nil, fmt.Errorf("%s holds no conversation of this project; to import one of another, export it from %s", shown(path), host.Title())
		} else if ok {
			return found, nil
		}
	}
	host, err := agent.Identify(hosts.All(), path)
	if err != nil {
		return nil, err
	}
	return []capture.Transcript{capture.NewTranscript(host, path)}, nil
}

// showCount says on a terminal, in one line, which of several conversations is being read.
func (s *session) showCount(n, all int) {
	if all == 1 || !term.IsTerminal(s.Stderr) {
		return
	}
	fmt.Fprintf(s.Stderr, "\rReading conversation %d of %d", n, all)
	if n == all {
		fmt.Fprintln(s.Stderr)
	}
}

// showProgress tells of a long file: in one line on a terminal, and otherwise in a line for each quarter.
func (s *session) showProgress(path string) (progress func(done, size int64), finish func()) {
	const long = 32 << 20
	step, format := int64(25), "Reading %s: %d%% of %d MB\n"
	live := term.IsTerminal(s.Stderr)
	if live {
		step, format = 1, "\rReading %s: %d%% of %d MB\x1b[K"
	}
	var told int64
	progress = func(done, size int64) {
		if percent := 100 * done / size / step * step; size >= long && percent > told {
			told = percent
			fmt.Fprintf(s.Stderr, format, term.Fit(term.Line(filepath.Base(path)), 48), percent, size>>20)
		}
	}
	return progress, func() {
		if live && told > 0 {
			fmt.Fprintln(s.Stderr)
		}
	}
}
