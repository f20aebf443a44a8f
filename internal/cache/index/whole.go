package index

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/timeline"
)

// maxThreadBytes bounds the earlier ports that are read of one thread.
const maxThreadBytes = 4 << 20

// Port returns the port with exactly that id, and all its events.
func (x *Index) Port(id string) (*timeline.Port, error) {
	e := x.find(id)
	if e == nil {
		return nil, fmt.Errorf("port %s: %w", id, fs.ErrNotExist)
	}
	if h := x.lastWhole; h != nil && h.Port(id) != nil && !h.Port(id).Partial {
		return h.Port(id), nil
	}
	h, err := x.historyWith([]*entry{e}, nil)
	if err != nil {
		return nil, err
	}
	return h.Port(id), nil
}

// Whole returns a History that has all the events of those ports, and of others
// perhaps only stubs. It passes over an unknown id. See [Index.Pin] for which others it has.
func (x *Index) Whole(ids ...string) (*timeline.History, error) {
	var entries []*entry
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if e := x.find(id); e != nil {
			entries = append(entries, e)
		}
	}
	return x.withWhole(entries)
}

// Discard makes the next History a new one. It is for a caller who has made another History of the last one's ports.
func (x *Index) Discard() { x.lastWhole = nil }

// WithHeirs returns those ids, and those of the ports that are needed to tell whether others have taken over their work.
func (x *Index) WithHeirs(ids ...string) []string {
	const mostDescendants = 12
	var family []*entry
	for _, id := range ids {
		if e := x.find(id); e != nil {
			family = append(family, e)
		}
	}
	var related []string
	for i, given := 0, len(family); i < len(family); i++ {
		for child := range family[i].children() {
			if len(family) < given+mostDescendants && !slices.Contains(family, child) {
				family = append(family, child)
			}
			if slices.Contains(family, child) {
				related = append(related, child.ID)
			}
		}
	}
	return append(x.Threads(related...), ids...) // whether a child continues the work is judged from its whole thread
}

// withWhole gives the History of an earlier call again, if that had those ports whole.
func (x *Index) withWhole(entries []*entry) (*timeline.History, error) {
	if x.isSmall() {
		entries = x.ordered
	}
	if h := x.lastWhole; h != nil && !slices.ContainsFunc(entries, func(e *entry) bool { return h.Port(e.file.ID) == nil || h.Port(e.file.ID).Partial }) {
		return h, nil
	}
	h, err := x.historyWith(entries, nil)
	x.lastWhole = h
	return h, err
}

// historyWith reads some ports whole. picked has what was read of others, and nil stands for the updates of ports.
func (x *Index) historyWith(whole []*entry, picked map[*entry][]looseEvent) (*timeline.History, error) {
	events, err := readWhole(whole)
	if err != nil {
		return nil, err
	}
	kept := x.keep(whole, slices.Collect(maps.Keys(picked)))
	if picked == nil {
		picked = x.copyOfPortUpdates()
	}
	return x.history(kept, events, picked), nil
}

func (x *Index) isSmall() bool {
	var size int64
	for _, e := range x.ordered {
		size += e.file.Size
		if size > x.small {
			return false
		}
	}
	return true
}

// Threads returns the ids of those ports, the ancestors whose work they may continue, and
// the ports in which the same conversations went on.
func (x *Index) Threads(ids ...string) (all []string) {
	found := map[*entry]bool{}
	for _, id := range ids {
		for _, e := range x.ancestry(x.find(id)) {
			found[e] = true
		}
	}
	for e := range found {
		all = append(all, e.ID)
		for child := range e.children() {
			if child.sameWork && !found[child] {
				all = append(all, child.ID)
			}
		}
	}
	return all
}

// ancestry returns a port, its parent, and the further ancestors that may be part of its thread.
func (x *Index) ancestry(e *entry) (line []*entry) {
	links, size := 0, int64(0)
	for e != nil && size <= maxThreadBytes && !slices.Contains(line, e) { // parents may form a ring
		line = append(line, e)
		if len(line) > 1 {
			size += e.file.Size
		}
		parent := e.parent
		if parent != nil && !x.surelyContinues(e, parent) {
			if links++; len(line) > 1 && (links > x.judgedLinks || !e.Automatic) {
				break
			}
		}
		e = parent
	}
	return line
}

// surelyContinues reports whether the two ports' headers show them to be the same work.
func (x *Index) surelyContinues(child, parent *entry) bool {
	return child.sameWork || child.Title == parent.Title || slices.Contains(x.newTitles()[parent], child.Title)
}

// newTitles returns, for each port, the title that each update of it gives, or "".
func (x *Index) newTitles() map[*entry][]string {
	if x.titles == nil {
		x.titles = map[*entry][]string{}
		for _, update := range x.portUpdates() {
			x.titles[update.target] = append(x.titles[update.target], update.Fields.Value("text"))
		}
	}
	return x.titles
}

func readWhole(entries []*entry) (map[*entry][]*timeline.Event, error) {
	events, errs := make([][]*timeline.Event, len(entries)), make([]error, len(entries))
	parallel.Each(len(entries), func(i int) { events[i], errs[i] = entries[i].all() })
	whole := make(map[*entry][]*timeline.Event, len(entries))
	for i, e := range entries {
		whole[e] = events[i]
	}
	return whole, errors.Join(errs...)
}
