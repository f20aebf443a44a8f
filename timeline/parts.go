package timeline

import (
	"math"
	"slices"
)

// A large store is read in part. Every port is always there with its head: its
// Activity, its first and last events, and whatever may change another port or a
// record. The rest comes in parts, and [State.Missing] says which of them a fold needs.
// A property test holds the fold of those to the fold of everything.

// Parts is a set of the kinds of event that a head leaves out.
type Parts uint8

// A port that has Whole is as its file has it.
const (
	// Marks are decisions and failures.
	Marks Parts = 1 << iota
	// Notes are plain marks and next steps.
	Notes
	// Checks are runs and claims, and the edits that can make one stale.
	Checks
	// talk is all the rest, which matters only to the port's own thread.
	talk
	Whole = Marks | Notes | Checks | talk
)

// WholeIf returns Whole for a port that is wanted, and otherwise no part.
func WholeIf(wanted bool) Parts {
	if wanted {
		return Whole
	}
	return 0
}

// Contents says what a port's parts hold, so that one is read only if it matters.
type Contents struct {
	Decisions int
	Failures  int
	// FirstUID and LastUID are the lowest and the highest among its Marks, Notes and Checks.
	FirstUID string
	LastUID  string
}

// partOf returns zero for an event of the head.
func partOf(e *Event) Parts {
	switch {
	case e.Type.IsRecord(), e.Update != nil, e.Supersedes != "", e.Forgotten, e.ResetsAt != nil, e.Type == Link, e.Type == Withdrawal, e.Type == Undo:
		return 0
	case e.IsCheck(), e.Type == Edit:
		return Checks
	case e.Type == Decision, e.Type == Failed:
		return Marks
	case e.Type.IsMark():
		return Notes
	}
	return talk
}

// Split divides a port that is in no History into its head and those of its Marks, Notes and Checks that
// it has. They share its events.
func Split(p *Port) (head *Port, parts map[Parts][]*Event) {
	head, opening := new(*p), p.Events[0].Text
	alone := NewHistory([]*Port{new(*p)}).ports[0]
	p.Events[0].Text = opening // whatever corrects a title must see the port's parent too
	head.Activity, head.Contents, head.Events, head.Lacks = alone.Activity, Contents{}, nil, talk
	var code *Event // what its marks are judged against
	for _, e := range p.Events {
		if e.Snapshot != nil && e.Snapshot.Tree != "" {
			code = e
		}
	}
	floor, parts := "", map[Parts][]*Event{}
	for i, e := range p.Events {
		if floor = max(floor, e.UID); floor != e.UID {
			e.Floor = floor
		}
		part := partOf(e)
		switch {
		case part == 0, i == 0, e == p.Last(), e == code:
			head.Events = append(head.Events, e)
		case part != talk:
			parts[part], head.Lacks = append(parts[part], e), head.Lacks|part
			head.Contents.take(e)
		}
	}
	return head, parts
}

// Add gives a port some of the parts that it lacks, whose events are in order. Those that
// it has stay, so whatever points at them is still good. Its History then needs an Update.
func (p *Port) Add(parts Parts, events []*Event) {
	all, own := make([]*Event, 0, len(p.Events)+len(events)), p.Events
	for _, e := range events {
		number, has := EventNumber(e.EventID), false
		for ; len(own) > 0 && EventNumber(own[0].EventID) <= number; own = own[1:] {
			all, has = append(all, own[0]), own[0].EventID == e.EventID
		}
		if !has {
			all = append(all, e)
		}
	}
	all = append(all, own...)
	p.Events, p.Lacks = all, p.Lacks&^parts
}

// Update takes in the events that its ports have been given.
func (h *History) Update() { *h = *NewHistory(h.ports) }

func (c *Contents) take(e *Event) {
	if c.LastUID = max(c.LastUID, e.UID); c.FirstUID == "" || e.UID < c.FirstUID {
		c.FirstUID = e.UID
	}
	switch {
	case e.IsCheck():
	case e.Type == Decision:
		c.Decisions++
	case e.Type == Failed:
		c.Failures++
	}
}

// AllMarks asks [State.Missing] for every decision and failure.
const AllMarks = math.MaxInt32

// Missing returns, by port id, the parts that the state's History lacks and its fold
// needs. Of other ports' decisions and failures it needs that many of the newest of
// each, and those on any of the files. Once nothing is missing, the state is that of
// the whole store but for the marks that UnreadMarks counts.
func (s *State) Missing(marks int, files func(*State) []string) map[string]Parts {
	missing := map[string]Parts{}
	need := func(p *Port, parts Parts) {
		if parts &= p.Lacks; parts != 0 {
			missing[p.ID] |= parts
		}
	}
	for _, p := range s.Lineage {
		need(p, Whole)
	}
	if s.From != nil || s.Since != nil || s.keepsFailures() {
		marks = AllMarks
	}
	revised := s.unreadTargets()
	oldestDecision := s.oldestNeeded(s.Decisions, marks, func(c Contents) int { return c.Decisions })
	oldestFailure := s.oldestNeeded(s.Failures, marks, func(c Contents) int { return c.Failures })
	for _, p := range s.history.ports {
		c, last := p.Contents, p.Last()
		if s.ChecksAfter == nil || last.After(s.ChecksAfter) {
			need(p, Checks)
		}
		if c.Decisions > 0 && last.rank >= oldestDecision || c.Failures > 0 && last.rank >= oldestFailure {
			need(p, Marks)
		}
		if at, _ := slices.BinarySearch(revised, c.FirstUID); c.LastUID != "" && at < len(revised) && revised[at] <= c.LastUID {
			need(p, Marks|Notes|Checks)
		}
		if s.From != nil && last.After(s.From) && s.From.After(p.Events[0]) {
			need(p, Whole) // for the code as it was then
		}
	}
	if len(missing) > 0 || files == nil {
		return missing
	}
	concerned := map[string]bool{}
	for _, p := range s.history.ports {
		if p.Lacks&Marks == 0 || p.Activity.MarkedFiles == nil {
			continue
		}
		if len(concerned) == 0 { // the files may be costly to find, and most stores never get here
			for _, file := range append(files(s), "") {
				concerned[file] = true
			}
		}
		if slices.ContainsFunc(p.Activity.MarkedFiles, func(file string) bool { return concerned[file] }) {
			need(p, Marks)
		}
	}
	return missing
}

// unreadTargets returns, in order, the UIDs of the events that are revised and have not been read.
func (s *State) unreadTargets() (uids []string) {
	for _, e := range s.history.events {
		target := e.Supersedes
		if e.Update != nil {
			target = e.Update.Target
		}
		if target != "" && s.history.byUID[target] == nil {
			uids = append(uids, target)
		}
	}
	slices.Sort(uids)
	return uids
}

// oldestNeeded returns a rank after which that many marks of other ports are known or
// expected to stand. A port that ended before it has none of the newest.
func (s *State) oldestNeeded(standing []*Event, wanted int, unread func(Contents) int) int {
	if wanted == 0 {
		return math.MaxInt
	}
	countAt := make([]int, len(s.history.events))
	for _, e := range standing {
		if !s.Inherits(e) {
			countAt[e.rank]++
		}
	}
	for _, p := range s.history.ports {
		if p.Lacks&Marks != 0 && s.visibility.sees(p.Events[0]) && !s.Inherits(p.Events[0]) {
			countAt[p.Events[0].rank] += unread(p.Contents)
		}
	}
	for rank, n := range slices.Backward(countAt) {
		if wanted -= n; wanted <= 0 {
			return rank
		}
	}
	return 0
}

// UnreadMarks counts the decisions and failures that stand, and are not in the state because they were not read.
func (s *State) UnreadMarks() (n int) {
	for _, p := range s.history.ports {
		if p.Lacks&Marks != 0 && s.visibility.sees(p.Events[0]) {
			n += p.Contents.Decisions + p.Contents.Failures
		}
	}
	return n
}

// countAfter counts the events that come after one, read or not. A port that spans it must be whole.
func (h *History) countAfter(e *Event) int {
	n := len(h.events) - 1 - e.rank
	for _, p := range h.ports {
		if p.Events[0].After(e) {
			n += p.Activity.Events - len(p.Events)
		}
	}
	return n
}

func (s *State) isTooOld(run *Event) bool { return s.ChecksAfter != nil && s.ChecksAfter.After(run) }

// startOfRecentChecks returns the start of the tenth port before the thread that ran any check, or nil
// if there are fewer. It is also nil once a task has named a check, which may have last run long ago.
func (s *State) startOfRecentChecks() *Event {
	h, wanted := s.history, 10
	if s.AllChecks || slices.ContainsFunc(h.events, func(e *Event) bool { return e.Fields != nil && e.Fields.Check != "" }) {
		return nil
	}
	began := slices.MinFunc(s.Lineage, func(a, b *Port) int { return a.Events[0].rank - b.Events[0].rank }).Events[0]
	for _, p := range h.ports {
		if p.Activity.RanChecks && began.After(p.Events[0]) {
			if wanted--; wanted == 0 {
				return p.Events[0]
			}
		}
	}
	return nil
}
