package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/term"
)

// Without a path, import takes this many of the transcripts written in that many days.
const (
	recentTranscripts = 20
	recentDays        = 30
)

// transcript is a file whose host is known.
type transcript struct {
	host    agent.Host
	path    string
	written time.Time
}

// importTranscripts imports files, or the files of folders. With no paths it finds this project's recent ones.
func (s *session) importTranscripts(e *engine.Engine, paths []string) (all []imported, err error) {
	var found []transcript
	search := s.transcriptSearch(e)
	if paths == nil {
		found, err = s.discoverTranscripts(search)
	}
	for _, path := range paths {
		some, failure := transcriptsAt(path, search)
		found, err = append(found, some...), errors.Join(err, failure)
	}
	slices.SortStableFunc(found, func(a, b transcript) int { return a.written.Compare(b.written) })
	if paths == nil {
		found = found[max(0, len(found)-recentTranscripts):]
	}
	var imports []*capture.Import
	for i, t := range found {
		for _, next := range found[len(imports):min(i+2, len(found))] { // this one and the one after it
			imports = append(imports, capture.NewImport(s.ctx, e, next.host, next.path))
		}
		s.showCount(i+1, len(found))
		progress, done := s.showProgress(t.path)
		result, failure := imports[i].Record(s.ctx, progress)
		imports[i] = nil // so that what it read can go
		done()
		switch {
		case failure == nil:
			all = append(all, importedFrom(t.path, t.host.Title(), "", result))
		case !errors.Is(failure, capture.ErrEmptyTranscript) || slices.Contains(paths, t.path):
			err = errors.Join(err, failure)
		}
	}
	switch {
	case all != nil || err != nil:
	case paths == nil:
		s.sayf("No conversation of the last %d days was found for this project. To import one from elsewhere: stateport import FILE", recentDays)
	default:
		err = fmt.Errorf("%s: %w", shown(paths[0]), agent.ErrNotTranscript)
	}
	return all, err
}

// transcriptSearch asks for this project's conversations of any age.
func (s *session) transcriptSearch(e *engine.Engine) agent.Search {
	search := agent.Search{User: agent.User{Getenv: s.Getenv}, Roots: []string{e.Store().Root()}}
	// A host may know the project by a path through a symbolic link.
	for dir, _ := filepath.Abs(s.Dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, _ := filepath.EvalSymlinks(dir); resolved == search.Roots[0] && resolved != dir {
			search.Roots = append(search.Roots, dir)
		}
	}
	return search
}

func (s *session) discoverTranscripts(search agent.Search) (found []transcript, err error) {
	search.Since = s.Now().AddDate(0, 0, -recentDays)
	if search.Home, err = os.UserHomeDir(); err != nil {
		return nil, fmt.Errorf("cannot look for transcripts: %w; name one: stateport import FILE", err)
	}
	for _, host := range hosts.With[agent.Archiver]() {
		if note := host.Ability.Archived(search); note != "" {
			s.sayf("%s", note)
		}
	}
	for _, host := range hosts.With[agent.Transcripts]() {
		for _, path := range slices.Compact(slices.Sorted(slices.Values(host.Ability.Discover(search)))) {
			found = append(found, transcript{host.Host, path, agent.Written(host.Host, path)})
		}
	}
	return found, nil
}

// transcriptsAt returns those of a file, or of the JSON files directly in a folder.
func transcriptsAt(path string, search agent.Search) (found []transcript, err error) {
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
func transcriptsIn(path string, search agent.Search) (found []transcript, err error) {
	for _, host := range hosts.With[agent.Database]() {
		names, ok := host.Ability.Conversations(path, search)
		for _, name := range names {
			found = append(found, transcript{host.Host, name, agent.Written(host.Host, name)})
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
	return []transcript{{host, path, agent.Written(host, path)}}, nil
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
