package index

import "slices"

// A History costs a few microseconds for each port, so it leaves out those that
// make no difference to it. A port whose parent is left out becomes the child of
// its nearest ancestor that is kept, as the same work.

// Pin names ports that every History from now on must have, if only in part. It passes over an unknown id.
func (x *Index) Pin(ids ...string) {
	for _, id := range ids {
		if e := x.find(id); e != nil && !x.pinned[e] {
			x.pinned[e], x.sharingSessions = true, nil
			if x.lastWhole != nil && x.lastWhole.Port(id) == nil {
				x.lastWhole = nil
			}
		}
	}
}

// keepSet says, by their places, which ports a History has.
type keepSet []bool

// keep returns the ports that a History needs in order to have those whole, and those in part.
func (x *Index) keep(whole, inPart []*entry) keepSet {
	kept := make(keepSet, len(x.ordered))
	for _, e := range slices.Concat(whole, inPart) {
		kept[e.place] = true
	}
	isWhole := make(keepSet, len(x.ordered))
	for _, e := range whole {
		isWhole[e.place] = true
		for child := range e.children() {
			kept[child.place] = true
		}
	}
	for e := range x.pinned {
		kept[e.place] = true
	}
	for _, e := range x.withPinnedSessions() {
		kept[e.place] = true
	}
	for _, e := range x.midwayForks {
		kept[e.place] = kept[e.place] || !e.Automatic
	}
	reached := make([]inheritance, len(x.ordered))
	for _, e := range whole {
		x.keepLineage(kept, e, isWhole, reached)
	}
	for _, update := range x.portUpdates() {
		if kept[update.target.place] {
			kept[update.holder.place] = true
		}
	}
	// What a fork leaves behind depends on where it is, so both its ends stay.
	visited := make([]bool, len(x.ordered))
	for _, e := range x.ordered {
		for wanted := kept[e.place] && x.midwayForks != nil; wanted && e != nil && !visited[e.place]; e = e.parent {
			visited[e.place] = true
			if e.forksMidway() {
				kept[e.place], kept[e.parent.place] = true, true
			}
		}
	}
	return kept
}

// withPinnedSessions returns the ports that have a session of a pinned one.
// Any of them may be the one that knows how far that has been read.
func (x *Index) withPinnedSessions() []*entry {
	if x.sharingSessions != nil || len(x.pinned) == 0 {
		return x.sharingSessions
	}
	sessions := map[string]bool{}
	for e := range x.pinned {
		for id := range e.sessionIDs() {
			sessions[id] = true
		}
	}
	x.sharingSessions = []*entry{}
	for _, e := range x.ordered {
		for id := range e.sessionIDs() {
			if sessions[id] {
				x.sharingSessions = append(x.sharingSessions, e)
			}
		}
	}
	return x.sharingSessions
}

func (e *entry) forksMidway() bool { return e.parent != nil && e.fork < e.parent.last }

// inheritance is how much a port may inherit from an ancestor.
type inheritance uint8

const (
	marksAlone inheritance = iota + 1
	// notesToo ends at an automatic port on a new subject, and subjectToo at any new subject.
	notesToo
	subjectToo
)

// keepLineage keeps the ancestors at which what a port inherits may change.
// reached has the most with which each port has been passed already.
func (x *Index) keepLineage(kept keepSet, e *entry, isWhole keepSet, reached []inheritance) {
	for inherits := subjectToo; e.parent != nil && reached[e.place] < inherits; e = e.parent {
		reached[e.place] = inherits
		before, parent := inherits, e.parent
		isJudged := isWhole[e.place] && isWhole[parent.place]
		if inherits > marksAlone && !isJudged && !x.surelyContinues(e, parent) {
			inherits = notesToo
			if e.Automatic {
				inherits = marksAlone
			}
		}
		if before == subjectToo || inherits != before || e.Branch != parent.Branch {
			kept[e.place], kept[parent.place] = true, true
		}
		if inherits > marksAlone && len(x.newTitles()[parent]) > 0 {
			kept[parent.place] = true // it may have been finished
		}
	}
}

// keptAncestors returns a function that finds the nearest port that is kept, among a port and its ancestors.
func (x *Index) keptAncestors(kept keepSet) func(*entry) *entry {
	nearest, known := make([]*entry, len(kept)), make([]bool, len(kept))
	var find func(e *entry) *entry
	find = func(e *entry) *entry {
		if e == nil || kept[e.place] {
			return e
		}
		if !known[e.place] {
			known[e.place] = true // ends the walk if parents form a ring
			nearest[e.place] = find(e.parent)
		}
		return nearest[e.place]
	}
	return find
}
