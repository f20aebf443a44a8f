package timeline

import "slices"

// State is how things stand from one View. Its lists are oldest first, and hold
// nothing that was retired, superseded, withdrawn or forgotten.
type State struct {
	View
	// Lineage is the port's ancestors, oldest first, and then the port.
	Lineage []*Port
	// Title is what the work is called, and Subject the ports at the end of Lineage that are on it.
	Title   string
	Subject []*Port
	// Last is the newest event of the lineage, and Code the newest that knew its commit or tree.
	Last, Code *Event
	Next       *Event
	// Finished says that the port's work is over: it is Done or was merged. Such
	// work has no Next and no Conversation, and hands neither to a child.
	Finished bool
	// Decisions and Failures come from every port in the view.
	Decisions, Failures []*Event
	// Checks holds the latest run or claim of each check that still matters:
	// those of this port and of the last other one that had any, those that are
	// failing, and those that an open task names.
	Checks []*Event
	// ChecksAfter, if set, is the event before which checks were passed over, as too old to bear on this work.
	ChecksAfter *Event
	// Notes holds the lineage's plain marks and its answers to "what changed?".
	Notes   []*Event
	Records []*Record
	// Undos holds the events that took back turns of the lineage. They are among the Notes too.
	Undos []*Event
	Conversation

	// Conflicts lists the changes that two writers made without seeing each other's.
	Conflicts []Conflict
	// Later counts the events that From leaves out, and LaterFailures holds
	// what KeepFailures asks for.
	Later         int
	LaterFailures []*Event

	history    *History
	visibility visibility
	records    map[string]*Record
	checks     map[checkKey]*Event
	retired    map[string]*Event
	onSubject  map[string]bool
	code       map[string]*Event
	// failing holds the failures on this machine among checks, and some that have since been replaced.
	failing []*Event
	// lastChecked is the last port but this one that had a check.
	lastChecked string
	// finishedAt is the last event of the lineage's newest finished port, or nil.
	finishedAt *Event
}

// Conflict is two changes to one thing. The later one wins on every clone.
type Conflict struct {
	// Subject is the record that both changed, or the mark that both superseded.
	Subject *Event
	// Field is the JSON key of the record's field, and empty for a mark.
	Field         string
	Winner, Loser *Event
}

// History returns what was folded.
func (s *State) History() *History { return s.history }

// Record returns the record opened by the event with that UID, or nil.
func (s *State) Record(uid string) *Record { return s.records[uid] }

// PortOf returns the port that holds the event.
func (s *State) PortOf(e *Event) *Port { return s.history.byID[e.PortID] }

// Inherits reports whether the event belongs to the port, or to an ancestor up to where the port took over.
func (s *State) Inherits(e *Event) bool { return s.visibility.inherits(e) }

// RetiredBy returns the event that superseded or retired a mark or a check, or nil.
func (s *State) RetiredBy(e *Event) *Event { return s.retired[e.UID] }

// LastCode returns the newest event in the view that has a tree, in the port that
// holds e, or nil.
func (s *State) LastCode(e *Event) *Event { return s.code[e.PortID] }

// Check returns the latest run of a command line in any folder, or nil. A run on
// this machine is preferred to a shared one.
func (s *State) Check(line string) *Event {
	var latest *Event
	for key, e := range s.checks {
		if key.line != line || e.Command == nil {
			continue
		}
		if latest == nil || latest.Shared && !e.Shared || latest.Shared == e.Shared && e.After(latest) {
			latest = e
		}
	}
	return latest
}

// Files returns the paths that the lineage has edited or marked.
func (s *State) Files() (paths []string) {
	for _, e := range slices.Concat(s.Touches, s.Decisions, s.Failures, s.Notes) {
		if s.Inherits(e) {
			paths = append(paths, e.Files...)
		}
	}
	return paths
}

// Open returns the records of one type that have not ended.
func (s *State) Open(t Type) []*Record {
	return slices.DeleteFunc(slices.Clone(s.Records), func(r *Record) bool {
		return r.Event.Type != t || r.Status.Ended()
	})
}
