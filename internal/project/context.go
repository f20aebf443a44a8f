package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/project/recall"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

const (
	maxNames             = 100
	mostFiles, mostNotes = 12, 12
	// commitsMined is how far back files are seen to change together, and tooManyFiles
	// the size of a commit or a port past which its files have little in common.
	commitsMined, tooManyFiles = 500, 30
)

// Reading is what to read before working on something.
type Reading struct {
	// About are the records that it is for.
	About []Item `json:"about"`
	// Files all exist, and are best first.
	Files []File `json:"files"`
	// Notes are the records and marks about those files that still stand.
	Notes []Item `json:"notes"`
	// Reasons are the turns behind the files or lines that were asked for, the latest first.
	Reasons []Reason `json:"reasons"`

	now time.Time
	// lines lists the lines that were asked for, as FILE:LINE.
	lines []string
}

// File is a file to read, and why.
type File struct {
	Path    string   `json:"path"`
	Because []string `json:"because"`

	score float64
}

// reader gathers the reasons for reading each file.
type reader struct {
	*project
	files    map[string]*File
	credited map[reason]bool
	// seeds are the paths that were asked about, or that what was asked about names.
	seeds pathSet
	// ports are those in which that was worked on.
	ports    map[string]bool
	about    []*timeline.Event
	standing []note
	// asked are the files and lines that were named.
	asked []place
}

type reason struct{ path, because string }

// note is a record or a mark, with the files that it names now.
type note struct {
	*timeline.Event
	files []string
}

// Context lists the files to read first for some ids, paths and lines (FILE:LINE), and the reasons behind those.
// With none it takes the best task, or else the latest port.
func Context(ctx context.Context, e *engine.Engine, names []string) (*Reading, error) {
	commits := recentCommits(ctx, e, commitsMined)
	defer commits()
	if len(names) > maxNames {
		return nil, fault.Invalid(fault.Plain, "%d names are over the limit of %d; name their folder", len(names), maxNames)
	}
	if !e.Store.Exists() {
		return nil, engine.ErrNoStore
	}
	archive := begin(func() *recall.Archive { return recall.Open(e, recall.Listener{}) })
	defer func() { archive().Close() }()
	p, err := read(e, engine.Place{}, engine.Scope{Parts: timeline.Marks | timeline.Notes, Events: names})
	if err != nil {
		return nil, err
	}
	r := &reader{project: p, files: map[string]*File{}, credited: map[reason]bool{}, seeds: pathSet{}, ports: map[string]bool{}}
	r.standing = r.standingNotes()
	for _, name := range names {
		if err := r.begin(name); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		r.beginUnasked()
	}
	r.standing = slices.DeleteFunc(r.standing, func(n note) bool { return slices.Contains(r.about, n.Event) })
	r.followNotes()
	r.followPorts()
	r.followCommits(commits())
	reading := r.reading()
	return reading, r.addReasons(ctx, archive(), reading)
}

func (r *reader) credit(path string, score float64, because string) {
	f := r.files[path]
	if f == nil {
		f = &File{Path: path}
		r.files[path] = f
	}
	if !r.credited[reason{path, because}] {
		r.credited[reason{path, because}] = true
		f.Because, f.score = append(f.Because, because), f.score+score
	}
}

func (r *reader) seed(path, because string) {
	r.credit(path, 1000, because)
	r.seeds.add(path)
}

// begin takes a name for a path if there is such a file, and otherwise for an id if there is such an event.
func (r *reader) begin(name string) error {
	paths, pathErr := r.engine.Paths([]string{name})
	if pathErr == nil && r.exists(paths[0]) {
		r.seed(paths[0], "asked for")
		r.asked = append(r.asked, place{file: paths[0]})
		return nil
	}
	if at, isLine := r.lineNamed(name); isLine {
		r.seed(at.file, "asked for")
		r.asked = append(r.asked, at)
		return nil
	}
	if event, err := r.engine.Event(r.history, name); err == nil {
		r.beginWith(event)
		return nil
	}
	if pathErr == nil && slices.ContainsFunc(r.standing, func(n note) bool { return slices.Contains(n.files, paths[0]) }) {
		r.seed(paths[0], "asked for") // it is gone or yet to come, and something is recorded about it
		return nil
	}
	return fault.New(fault.UnknownName, "%.80q is neither an id nor a path in the project", name)
}

func (r *reader) beginUnasked() {
	if task := r.bestTask(); task != nil {
		r.beginWith(task.Event)
	} else if at := r.state.Port; at != nil {
		r.ports[at.ID] = true
	}
}

func (r *reader) beginWith(e *timeline.Event) {
	item := r.item(e)
	r.about, r.ports[e.PortID] = append(r.about, e), true
	for _, path := range item.Files {
		r.seed(path, "named by "+e.ID)
	}
	for _, word := range layout.First(strings.Fields(layout.Join(" ", item.Text, item.Why, item.Next, item.Check)), 500) {
		path := strings.TrimPrefix(strings.Trim(strings.TrimRight(word, ".,;:!?"), "`'\"()"), "./")
		if strings.ContainsAny(path, "./") && filepath.IsLocal(path) && r.isFile(path) && !r.seeds.has(path) {
			r.seed(path, "mentioned by "+e.ID)
		}
	}
	record := r.state.Record(e.UID)
	if record == nil {
		return
	}
	for _, update := range record.Updates {
		r.ports[update.PortID] = true
	}
	linked := slices.Concat(r.goalsAbove(record), r.under[e.UID])
	for _, uid := range record.After {
		if before := r.state.Record(uid); before != nil {
			linked = append(linked, before)
		}
	}
	for _, other := range linked {
		for _, path := range other.Files {
			r.credit(path, 30, fmt.Sprintf("named by %s %s", other.Event.Type, other.Event.ID))
		}
	}
}

// standingNotes returns the records and marks with files that still hold, the weightiest kinds first and then the newest.
func (r *reader) standingNotes() (notes []note) {
	events := slices.Concat(r.state.Decisions, r.state.Failures)
	for _, record := range r.state.Records {
		if record.Status != timeline.Dropped && (record.Status != timeline.Done || record.Answer != "") {
			events = append(events, record.Event)
		}
	}
	for _, e := range r.history.Events() {
		if e.Type == timeline.Mark && e.Files != nil && !e.Forgotten && r.state.RetiredBy(e) == nil {
			events = append(events, e)
		}
	}
	order := []timeline.Type{timeline.Rule, timeline.Decision, timeline.Failed, timeline.Risk, timeline.Question, timeline.Task, timeline.Goal, timeline.Map, timeline.Mark}
	slices.SortFunc(events, func(a, b *timeline.Event) int {
		return cmp.Or(slices.Index(order, a.Type)-slices.Index(order, b.Type), timeline.NewestFirst(a, b))
	})
	for _, e := range events {
		n := note{e, e.Files}
		if record := r.state.Record(e.UID); record != nil {
			n.files = record.Files
		}
		if n.files != nil {
			notes = append(notes, n)
		}
	}
	return notes
}

func (r *reader) touchesSeed(files []string) bool {
	return slices.ContainsFunc(files, r.seeds.overlaps)
}

func (r *reader) reading() *Reading {
	reading := &Reading{About: []Item{}, Files: []File{}, Notes: []Item{}, Reasons: []Reason{}, now: r.now}
	for _, e := range r.about {
		reading.About = append(reading.About, r.item(e))
	}
	ranked := slices.SortedFunc(maps.Values(r.files), func(a, b *File) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Path, b.Path)) })
	for _, f := range ranked {
		if len(reading.Files) < mostFiles && !snapshot.Within(f.Path, ".stateport") && r.isFile(f.Path) {
			reading.Files = append(reading.Files, File{Path: f.Path, Because: layout.First(f.Because, 3)})
		}
	}
	var onSeeds, nearby []note
	for _, note := range r.standing {
		if r.touchesSeed(note.files) {
			onSeeds = append(onSeeds, note)
		} else if slices.ContainsFunc(reading.Files, func(f File) bool { return overlap(note.files, f.Path) }) {
			nearby = append(nearby, note)
		}
	}
	for _, note := range layout.First(append(onSeeds, nearby...), mostNotes) {
		reading.Notes = append(reading.Notes, r.item(note.Event))
	}
	return reading
}

// Print gives the files, then what is recorded about them.
func (r *Reading) Print(s *term.Screen) {
	for _, item := range r.About {
		layout.Say(s, term.Plain, "For %s %s: %s", layout.Clip(string(item.Type), 20), item.ID, item.title())
	}
	r.printReasons(s)
	var f layout.Sheet
	for _, file := range r.Files {
		f.AddIn(term.Plain, term.Line(file.Path), strings.Join(file.Because, "; "))
	}
	switch {
	case f == nil:
		layout.Say(s, term.Plain, "No file is known for that yet. Name some on a task or a mark.")
	case len(r.About)+len(r.Reasons)+len(r.lines) > 0:
		layout.Heading(s, "Read first")
	default:
		layout.Say(s, term.Bold, "Read first")
	}
	f.Print(s)
	if len(r.Notes) == 0 {
		return
	}
	layout.Heading(s, "Recorded about them")
	var rows [][]term.Cell
	for _, note := range r.Notes {
		text := layout.Join(": ", note.title(), layout.Clip(note.Why, layout.Short)) + layout.Aside(note.Remarks(), layout.Clip(prose.List(note.Files, 2), layout.Short))
		rows = append(rows, []term.Cell{layout.Dim(note.ID), layout.Coloured(string(note.Type)), {Text: text}})
	}
	s.Table(rows)
}
