package search

import (
	"maps"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Port is what the index knows of a port without reading it.
type Port struct {
	ID, Conversation, Worktree, Branch string
	// At is the time of its last message, or else of its opening.
	At time.Time
	// Events counts all of them, and Messages those for which [IsMessage] holds.
	Events, Messages int
	// Subjects names the files that its instructions and rules are about, with a space between them. See [SubjectOf].
	Subjects string
	// Revises has the short ids of the events that it revises, and of the ports that it links or may rewind.
	Revises string

	// age is its place in Index.Ports.
	age int
	// A port that is in the database is read from its file when it is needed. Any other is kept whole.
	file  port.File
	whole *timeline.Port
	// entries are those of a whole port, once they have been needed.
	entries []entry
}

// describe keeps the port as a history shows it, which is without the words that a client put in the user's mouth.
func describe(stored *timeline.Port) *Port {
	p := timeline.NewHistory([]*timeline.Port{stored.Clone()}).Ports()[0]
	described := &Port{
		ID: p.ID, Conversation: p.Events[0].Conversation, Worktree: p.Worktree, Branch: p.Branch,
		At: p.Events[0].CreatedAt, Events: len(p.Events), whole: p,
	}
	var subjects, revises []string
	if p.Parent != nil && !p.Automatic {
		revises = append(revises, timeline.ShortID(p.Parent.PortID))
	}
	for i, e := range p.Events {
		if IsMessage(e.Type) && e.Command == nil {
			described.Messages, described.At = described.Messages+1, e.CreatedAt
		}
		paths := Subjects(p.Events, i)
		if e.Type == timeline.Rule || e.Type == timeline.Update {
			paths = filesOf(e)
		}
		for _, path := range paths {
			subjects = append(subjects, SubjectOf(path))
		}
		for _, id := range slices.AppendSeq(revised(e), maps.Keys(e.Links)) {
			revises = append(revises, timeline.ShortID(id))
		}
	}
	described.Revises, described.Subjects = strings.Join(revises, " "), strings.Join(distinct(subjects), " ")
	return described
}

// IsMessage reports whether events of a type hold something that was asked, found or decided.
func IsMessage(t timeline.Type) bool {
	switch t {
	case timeline.Prompt, timeline.Progress, timeline.Reply, timeline.Proposal, timeline.Decision, timeline.Failed, timeline.Mark:
		return true
	}
	return false
}

// Hit is an event that has a term. It can be compared.
type Hit struct {
	Port *Port
	key
}

// key is an event's place in its port, with what ranking needs to know of it. It is the
// low half of the row's id in SQLite, so that the list of a term's rows needs no second table.
type key uint32

const (
	typeBits       = 5
	sizeBits       = 4
	checkBit       = 1 << (typeBits + sizeBits)
	commandBit     = checkBit << 1
	instructionBit = commandBit << 1
	placeShift     = typeBits + sizeBits + 3
	// mostEvents is far more than a port's file has room for.
	mostEvents = 1 << (32 - placeShift)
)

// types has a place for each type that a search can ask for. The first stands for all others.
var types = []timeline.Type{
	"", timeline.Mark, timeline.Decision, timeline.Failed, timeline.Verified, timeline.Next, timeline.Goal, timeline.Task, timeline.Rule,
	timeline.Risk, timeline.Question, timeline.Map, timeline.Update, timeline.Intent, timeline.Change, timeline.Closed, timeline.Prompt, timeline.Progress,
	timeline.Reply, timeline.Ran, timeline.Edit, timeline.Plan, timeline.Proposal, timeline.Summary, timeline.Withdrawal, timeline.Stopped,
}

func keyOf(e *timeline.Event, place int) key {
	k := key(place<<placeShift | min(bits.Len(uint(len(e.Text))), 1<<sizeBits-1)<<typeBits | max(0, slices.Index(types, e.Type)))
	if e.IsCheck() {
		k |= checkBit
	}
	if e.Command != nil {
		k |= commandBit
	}
	if IsInstruction(e) {
		k |= instructionBit
	}
	return k
}

// Place is the event's index in its port's Events.
func (k key) Place() int { return int(k >> placeShift) }

// Type is the event's type, or "" for one that no search asks for.
func (k key) Type() timeline.Type { return types[min(int(k&(1<<typeBits-1)), len(types)-1)] }

// Size is the length of the event's text, to within a factor of two.
func (k key) Size() int { return 3 << (k >> typeBits & (1<<sizeBits - 1)) / 4 }

// IsCheck is as for the event.
func (k key) IsCheck() bool { return k&checkBit != 0 }

// HasCommand reports whether the event is the run of a command.
func (k key) HasCommand() bool { return k&commandBit != 0 }

// IsInstruction is [IsInstruction] of the event.
func (k key) IsInstruction() bool { return k&instructionBit != 0 }

// entry is one event as the index holds it.
type entry struct {
	key key
	// terms has a space before and after each.
	terms string
}

// entriesOf is the one place that decides what an event is found by, in SQLite and in memory alike.
func entriesOf(p *timeline.Port) (entries []entry) {
	for i, e := range p.Events[:min(len(p.Events), mostEvents)] {
		var terms strings.Builder
		add := func(term string) { terms.WriteString(" " + term) }
		if !e.Forgotten {
			addContent(e, p.Notes, add)
		}
		if terms.Len() > 0 {
			entries = append(entries, entry{keyOf(e, i), terms.String() + " "})
		}
	}
	return entries
}

func addContent(e *timeline.Event, inNotesPort bool, add func(term string)) {
	body, rest := ownTexts(e, inNotesPort)
	for term := range Terms(body + "\n" + rest) {
		add(term)
	}
	if !e.Type.IsSpeech() && e.Type != timeline.Ran && e.Type != timeline.Edit {
		add(idTerm(e.UID))
	}
	for _, path := range filesOf(e) {
		add(fileTerm(path))
	}
	if e.Command != nil && e.Command.Failing() {
		for _, term := range ErrorTerms(e.Command.Output) {
			add(term)
		}
	}
}

func filesOf(e *timeline.Event) []string {
	if e.Fields != nil {
		return slices.Concat(e.Files, e.Fields.Files)
	}
	return e.Files
}

// revised returns the UIDs of the events that e changes, replaces or takes back.
func revised(e *timeline.Event) []string {
	uids := slices.Concat(e.Withdraws, e.Undoes)
	if e.Supersedes != "" {
		uids = append(uids, e.Supersedes)
	}
	if e.Update != nil {
		uids = append(uids, e.Update.Target)
	}
	return uids
}

// idTerm is the term that an event's short id gives when someone searches for it.
func idTerm(uid string) string { return termOf(timeline.ShortID(uid)) }
