package index

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/parallel"
	"github.com/stateport/stateport/timeline"
)

// maxThreadBytes bounds the earlier ports that are read of one thread.
const maxThreadBytes = 4 << 20

// Port returns the port with exactly that id, and all its events.
func (x *Index) Port(id string) (*timeline.Port, error) {
	e := x.entries[id]
	if e == nil {
		return nil, fmt.Errorf("port %s: %w", id, fs.ErrNotExist)
	}
	events, err := e.all()
	if err != nil {
		return nil, err
	}
	alone := *e.header
	alone.Events = events
	timeline.NewHistory([]*timeline.Port{&alone}) // gives the events their ids and order
	// The heads know whether it was renamed or finished, which other ports may say.
	p := *x.Heads().Port(id)
	p.Events, p.Partial = events, false
	return &p, nil
}

// Threads returns the heads, but with all the events of those ports and of the
// others that their threads may run through.
func (x *Index) Threads(ids ...string) (*timeline.History, error) {
	if x.isSmall() {
		return x.withWhole(x.ordered)
	}
	return x.withWhole(x.threadsOf(ids))
}

// withWhole gives the History of an earlier call again, if that had those ports whole.
func (x *Index) withWhole(entries []*entry) (*timeline.History, error) {
	if h := x.lastThreads; h != nil && !slices.ContainsFunc(entries, func(e *entry) bool { return h.Port(e.file.ID).Partial }) {
		return h, nil
	}
	whole, err := readWhole(entries)
	if err != nil {
		return nil, err
	}
	x.lastThreads = x.history(whole, x.portUpdates())
	return x.lastThreads, nil
}

func (x *Index) isSmall() bool {
	var size int64
	for _, e := range x.ordered {
		if size += e.file.Size; size > x.small {
			return false
		}
	}
	return true
}

// threadsOf returns those ports, the ancestors whose work they may continue, and
// the ports in which the same conversations went on.
func (x *Index) threadsOf(ids []string) []*entry {
	found := map[*entry]bool{}
	for _, id := range ids {
		for _, e := range x.ancestry(x.entries[id]) {
			found[e] = true
		}
	}
	for _, e := range x.ordered {
		if parent := x.parent(e); found[parent] && e.header.Parent.SameWork {
			found[e] = true
		}
	}
	return slices.Collect(maps.Keys(found))
}

// ancestry returns a port, its parent, and the further ancestors that may be part of its thread.
func (x *Index) ancestry(e *entry) (line []*entry) {
	links, size := 0, int64(0)
	for e != nil && size <= maxThreadBytes && !slices.Contains(line, e) { // parents may form a ring
		if line = append(line, e); len(line) > 1 {
			size += e.file.Size
		}
		parent := x.parent(e)
		if parent != nil && !x.surelyContinues(e, parent) {
			if links++; len(line) > 1 && (links > x.judgedLinks || !e.header.Automatic) {
				break
			}
		}
		e = parent
	}
	return line
}

func (x *Index) parent(e *entry) *entry {
	if e.header.Parent == nil {
		return nil
	}
	return x.entries[e.header.Parent.PortID]
}

// surelyContinues reports whether the two ports' headers show them to be the same work.
func (x *Index) surelyContinues(child, parent *entry) bool {
	return child.header.Parent.SameWork || child.header.Title == parent.header.Title ||
		x.Heads().Port(child.file.ID).SameSubject(x.Heads().Port(parent.file.ID))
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
