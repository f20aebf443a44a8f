// Package index answers narrow questions about a store without reading all of it.
//
// [Open] lists the ports' files, and reads only those that have changed since
// they were last summarised in the store's cache. Each answer is a
// [timeline.History] with only the ports and events that the question needs, to
// be folded like any other. It is the same with or without the cache.
//
// There are three kinds of question. [Index.Where] and its like choose ports by their
// [Head]. [Index.Whole] reads the chosen ports. [Index.Around] also picks, from all other
// ports, the single events that the fold at one port needs; a property test holds it to
// the fold of the whole store. When the fold changes, that test says what to change here.
package index

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"sync"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// ErrUnfinished is the cause of a Problem with ports that there was no time to read.
var ErrUnfinished = errors.New("the index of the store is still being built")

// Index is a store at one moment. It is not safe for use by several goroutines.
type Index struct {
	store     *port.Store
	outOfTime func() bool
	folders   []*folder
	// entries has one for each port that can be read, by the fingerprint of its id, and ordered has the same, latest ended first.
	entries map[uint64]*entry
	ordered []*entry
	// midwayForks are those that continue from before their parent's end, and holders those that have copies.
	midwayForks, holders []*entry
	// Problems are the files that had to be passed over.
	Problems []*port.Problem

	// unchecked says that it comes from OpenToWrite.
	unchecked bool
	pinned    map[*entry]bool
	// These are made on first use.
	lastWhole       *timeline.History
	titles          map[*entry][]string
	updates         []portUpdate
	sharingSessions []*entry
	limits
}

// limits say how much is read. Tests lower them, to try on small stores what happens on large ones.
type limits struct {
	// small is the size in bytes up to which reading every port is as quick as choosing among them.
	small int64
	// judgedLinks is how many changes of title are looked across for a thread's earlier
	// ports, since a conversation may continue a thread under a title of its own.
	judgedLinks int
	// mostAgainstAPass is how many of the newest failures, and of the newest edits,
	// are read because they may speak against a pass.
	mostAgainstAPass int
}

var usualLimits = limits{small: 128 << 10, judgedLinks: 4, mostAgainstAPass: 100}

// add takes in the store's files, with what is known of their folders or else what the cache has.
func (x *Index) add(files []port.File, known []*folder) {
	x.entries, x.ordered = make(map[uint64]*entry, len(files)), make([]*entry, 0, len(files))
	for len(files) > 0 {
		dir := filepath.Dir(files[0].Path)
		n := len(files)
		if filepath.Dir(files[n-1].Path) != dir { // there are at most two folders
			n = sort.Search(n, func(i int) bool { return filepath.Dir(files[i].Path) != dir })
		}
		if at := slices.IndexFunc(known, func(f *folder) bool { return f.dir == dir }); at >= 0 {
			x.addFolder(known[at], files[:n])
		} else {
			x.addFolder(loadFolder(x.store, dir), files[:n])
		}
		files = files[n:]
	}
	x.link()
}

// addFolder takes from known what still holds, and summarises the other files. Both are in order of id.
func (x *Index) addFolder(known *folder, files []port.File) {
	f := &folder{store: x.store, outOfTime: x.outOfTime, dir: known.dir, obsolete: known.obsolete, opened: true, passedOver: map[string]bool{}}
	f.detailsFile = sync.OnceValue(func() fields { return f.load("details") })
	entries, rest := make([]*entry, len(files)), known.entries
	var changed []int
	for i, file := range files {
		self := fingerprint(file.ID)
		for ; len(rest) > 0 && rest[0].self != self && rest[0].ID < file.ID; rest = rest[1:] {
			f.obsolete = f.obsolete || rest[0].saved
		}
		var old *entry
		if len(rest) > 0 && rest[0].self == self {
			old, rest = rest[0], rest[1:]
		}
		if old != nil && old.stamp.Matches(file) {
			old.file, entries[i] = &files[i], old
			if !old.Active {
				old.events, old.eventsGiven = nil, false // or else an import would keep every port that it has looked at
			}
			continue
		}
		// An active port changes all the time. What any other has lost may be text that was to be forgotten.
		f.obsolete = f.obsolete || old != nil && old.saved && !old.Active
		changed = append(changed, i)
	}
	f.obsolete = f.obsolete || slices.ContainsFunc(rest, func(old *entry) bool { return old.saved })

	slices.SortStableFunc(changed, func(a, b int) int { return files[b].Modified.Compare(files[a].Modified) })
	const fewChanged = 8 // so they are the newest, or all that there are
	errs := make([]error, len(changed))
	parallel.Each(len(changed), func(n int) {
		// What has been written since the first opening is the request's own business, and is read however late it is.
		if file := files[changed[n]]; known.opened && !known.passedOver[file.ID] || !x.outOfTime() {
			entries[changed[n]], errs[n] = summarise(&file, len(changed) <= fewChanged)
		}
	})
	for n, i := range slices.Backward(changed) {
		if errs[n] != nil {
			x.Problems = append(x.Problems, &port.Problem{Path: files[i].Path, Err: errs[n]})
		} else if entries[i] == nil {
			f.passedOver[files[i].ID] = true
		}
	}
	if unread := len(f.passedOver); unread > 0 {
		x.Problems = append(x.Problems, &port.Problem{Path: fmt.Sprintf("the %d oldest ports of %s", unread, f.dir), Err: ErrUnfinished})
	}
	f.entries = slices.DeleteFunc(entries, func(e *entry) bool { return e == nil })
	for _, e := range f.entries {
		if len(x.folders) == 0 || x.entries[e.self] == nil { // the user's own port hides its shared copy
			x.entries[e.self], x.ordered = e, append(x.ordered, e)
		}
	}
	x.folders = append(x.folders, f)
}

// find returns the entry of the port with that id, or nil.
func (x *Index) find(id string) *entry {
	if e := x.entries[fingerprint(id)]; e != nil && e.ID == id {
		return e
	}
	return nil
}

// IsEmpty reports whether the store has no port that can be read.
func (x *Index) IsEmpty() bool { return len(x.ordered) == 0 }

// entry is one port's file and what the index knows of it.
type entry struct {
	file *port.File
	summary
	// place is its index in Index.ordered.
	place int
	// These join it to its relatives, and may be nil.
	parent, firstChild, nextSibling *entry
	// saved says that the cache has this summary.
	saved bool
	// events are kept once they have been asked for, or are likely to be.
	events []*timeline.Event
	// eventsGiven says that a History has those very events, so the next needs copies.
	eventsGiven bool
}

// all returns the port's events, which are the caller's to keep.
func (e *entry) all() ([]*timeline.Event, error) {
	if e.events == nil {
		p, _, err := e.file.Read()
		if err != nil {
			return nil, &port.Problem{Path: e.file.Path, Err: err}
		}
		e.events = p.Events
	}
	if !e.eventsGiven {
		e.eventsGiven = true
		return slices.Clip(e.events), nil
	}
	events, copies := make([]*timeline.Event, len(e.events)), make([]timeline.Event, len(e.events))
	for i, event := range e.events {
		copies[i], events[i] = *event, &copies[i] // a History writes to its events
	}
	return events, nil
}
