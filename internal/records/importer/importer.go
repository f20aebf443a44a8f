// Package importer reads the stores of other project-state tools as Stateport
// records. Start with [Read]. It only ever reads; the engine does the recording.
package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFile is the size of the largest file that is read.
const maxFile = 16 << 20

// ErrNoStore means that a path is no store of any tool that is known here, nor
// named like one.
var ErrNoStore = errors.New("not the store of a known tool")

// A tool is one program whose store can be read.
type tool struct {
	name string
	// file is its main file, from the project's root.
	file string
	// markers are what a copy of that file holds, in lower case, whatever its name.
	markers []string
	// read fills the store from the text of the main file.
	read func(s *Store, text string) error
}

var tools = []tool{
	{"claude-state-drift", ".claude/state.json", []string{`"objective"`, `"current_focus"`}, readDrift},
	{"Projitive", ".projitive/.projitive", []string{`"projitive-json-store"`}, readProjitive},
	{"Projitive", ".projitive/tasks.md", []string{"projitive:tasks:start"}, readProjitive},
	{"ClaudeState", "STATE.md", []string{"claudestate", "# roadmap"}, readClaudeState},
}

// Read returns the stores at path: a store's file, its folder, or a project that
// holds any number of them. A file of another tool that only has the name of
// one is an error that says why.
func Read(path string) ([]*Store, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	files := []string{path}
	if info.IsDir() {
		files = find(path)
	}
	var stores []*Store
	var refusals []error
	for _, file := range files {
		s, err := readFile(file)
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		stores = append(stores, s)
	}
	if stores == nil && refusals == nil {
		return nil, ErrNoStore
	}
	if stores == nil {
		return nil, errors.Join(refusals...)
	}
	for _, err := range refusals {
		stores[0].report("%v", err)
	}
	return stores, nil
}

// find returns the files in a project, or in a tool's own folder, that are named
// like a store.
func find(dir string) []string {
	var files []string
	found := map[string]bool{}
	for _, t := range tools {
		for _, name := range []string{t.file, filepath.Base(t.file)} {
			file := lookUp(dir, name)
			if file == "" || found[t.name] || !t.isNamedBy(file) {
				continue
			}
			files, found[t.name] = append(files, file), true
		}
	}
	return files
}

// isNamedBy reports whether a file has the name of the tool's own. A name as
// common as tasks.md counts only in the tool's folder.
func (t tool) isNamedBy(file string) bool {
	if abs, err := filepath.Abs(file); err == nil {
		file = abs
	}
	own := t.file
	if base := filepath.Base(own); strings.HasPrefix(base, ".") {
		own = base
	}
	return strings.HasSuffix(strings.ToLower(filepath.ToSlash(file)), "/"+strings.ToLower(own))
}

func (t tool) hasMarkersIn(text string) bool {
	return !slices.ContainsFunc(t.markers, func(marker string) bool { return !strings.Contains(text, marker) })
}

func readFile(path string) (*Store, error) {
	text, err := readText(path)
	for _, t := range tools {
		if t.isNamedBy(path) {
			if err != nil {
				return nil, err
			}
			return t.open(path, text)
		}
	}
	// A transcript can quote any of the markers, and is often too large to be a store.
	if err != nil || isTranscriptLike(text) {
		return nil, ErrNoStore
	}
	lower := strings.ToLower(text)
	for _, t := range tools {
		if t.hasMarkersIn(lower) {
			return t.open(path, text)
		}
	}
	if strings.HasSuffix(strings.ToLower(path), "state.json") { // meant as one, so it is told why it is not
		return tools[0].open(path, text)
	}
	return nil, ErrNoStore
}

func isTranscriptLike(text string) bool {
	return strings.Contains(text, "}\n{") || strings.Contains(text, `"sessionId"`)
}

func (t tool) open(path, text string) (*Store, error) {
	s := &Store{Tool: t.name, Path: path, Root: filepath.Dir(path), keys: map[string]int{}}
	if strings.Contains(t.file, "/") && t.isNamedBy(path) {
		s.Root = filepath.Join(s.Root, "..")
	}
	if err := t.read(s, text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s.link()
	return s, nil
}

// lookUp returns the path of a file under dir in any letter case, or "".
func lookUp(dir, name string) string {
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := os.ReadDir(dir) // what cannot be listed holds nothing
		match := ""
		for _, entry := range entries {
			if entry.Name() == part || match == "" && strings.EqualFold(entry.Name(), part) {
				match = entry.Name()
			}
		}
		if match == "" {
			return ""
		}
		dir = filepath.Join(dir, match)
	}
	if info, err := os.Stat(dir); err != nil || info.IsDir() {
		return ""
	}
	return dir
}

// readText returns a file's text with \n line ends and plain spaces, and without a
// byte-order mark or trailing spaces.
func readText(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFile:
		return "", fmt.Errorf("%s is over %d MiB, which is more than can be imported", path, maxFile>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if !utf8.Valid(data) {
		return "", fmt.Errorf("%s is not UTF-8 text; save it as UTF-8 and import it again", path)
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(data)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return strings.Join(lines, "\n"), nil
}
