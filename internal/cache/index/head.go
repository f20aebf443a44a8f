package index

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/stateport/stateport/timeline"
)

// Head is what is known of a port without decoding anything. It is as the port
// was stored, so it knows nothing of being renamed or finished.
type Head struct {
	ID, Title, Branch, Worktree      string
	Active, Notes, Automatic, Shared bool
	// MayBeChat says that it is automatic and has at most one prompt or edit.
	MayBeChat bool
	// Unanswered says that its last turn has no reply.
	Unanswered bool
	// RolledOver says that all its conversations have gone on in a child. It is not cached.
	RolledOver bool

	sameWork bool
	// self and origin are the fingerprints of its id and of its parent's, or zero.
	self, origin uint64
	// fork is the number of the event that it continues from, and last that of its own last.
	fork, last int
	// began and ended are the floors of its first and last events.
	began, ended int64
	// intent is the fingerprint of its first event's UID.
	intent uint64
	// size is that of its file. It is not cached.
	size int64
	// sessions holds the id of each of its sessions.
	sessions fields
}

func headOf(p *timeline.Port, floors []int64) Head {
	h := Head{
		ID: p.ID, Title: p.Title, Branch: p.Branch, Worktree: p.Worktree,
		Active: p.Status == timeline.Active, Notes: p.Notes, Automatic: p.Automatic, Shared: p.Shared,
		self: fingerprint(p.ID), last: timeline.EventNumber(p.Last().EventID), began: floors[0], ended: floors[len(floors)-1], intent: fingerprint(p.Events[0].UID),
	}
	work := 0
	for _, e := range p.Events {
		if e.Type == timeline.Prompt || e.Type == timeline.Edit {
			work++
		}
		if e.Type == timeline.Prompt || e.Type == timeline.Stopped || e.Type == timeline.Reply {
			h.Unanswered = e.Type != timeline.Reply
		}
	}
	h.MayBeChat = p.Automatic && work <= 1
	if parent := p.Parent; parent != nil {
		h.origin, h.fork, h.sameWork = fingerprint(parent.PortID), timeline.EventNumber(parent.EventID), parent.SameWork
	}
	var sessions []byte
	for _, session := range p.Sessions {
		sessions = appendText(sessions, session.ID)
	}
	h.sessions = fields(sessions)
	return h
}

func (h *Head) appendHead(to []byte) []byte {
	for _, text := range []string{h.ID, h.Title, h.Branch, h.Worktree, string(h.sessions)} {
		to = appendText(to, text)
	}
	for _, flag := range []bool{h.Active, h.Notes, h.Automatic, h.Shared, h.MayBeChat, h.Unanswered, h.sameWork} {
		to = appendFlag(to, flag)
	}
	to = appendNumber(appendNumber(to, h.fork), h.last)
	for _, word := range []uint64{h.self, h.origin, h.intent, uint64(h.began), uint64(h.ended)} {
		to = appendWord(to, word)
	}
	return to
}

func (f *fields) head() Head {
	return Head{
		ID: f.text(), Title: f.text(), Branch: f.text(), Worktree: f.text(), sessions: fields(f.text()),
		Active: f.flag(), Notes: f.flag(), Automatic: f.flag(), Shared: f.flag(), MayBeChat: f.flag(), Unanswered: f.flag(), sameWork: f.flag(),
		fork: int(f.number()), last: int(f.number()), self: f.word(), origin: f.word(), intent: f.word(), began: int64(f.word()), ended: int64(f.word()),
	}
}

// Ended returns the time of the port's latest event.
func (h *Head) Ended() time.Time { return time.UnixMilli(h.ended) }

// Size returns the size of the port's file.
func (h *Head) Size() int64 { return h.size }

// HasSessions reports whether the port follows any conversation.
func (h *Head) HasSessions() bool { return h.sessions != "" }

// Holds reports whether the port has a session with that id.
func (h *Head) Holds(sessionID string) bool {
	for id := range h.sessionIDs() {
		if id == sessionID {
			return true
		}
	}
	return false
}

func (h *Head) sessionIDs() iter.Seq[string] {
	return func(yield func(string) bool) {
		for f := h.sessions; f != ""; {
			if !yield(f.text()) {
				return
			}
		}
	}
}

// Where returns the ids of the ports whose heads pass a test.
func (x *Index) Where(such func(*Head) bool) []string { return x.Latest(len(x.ordered), such) }

// Latest is Where, for up to that many: the ones with the latest events.
func (x *Index) Latest(most int, such func(*Head) bool) (ids []string) {
	for _, e := range x.ordered {
		if len(ids) == most {
			break
		}
		if such(&e.Head) {
			ids = append(ids, e.file.ID)
		}
	}
	return ids
}

// Newest is Latest, for the ports that were opened last, as [timeline.History.Ports] orders them.
func (x *Index) Newest(most int, such func(*Head) bool) (ids []string) {
	var newest []*entry
	for _, e := range x.ordered {
		if len(newest) == most && e.ended < newest[most-1].began {
			break // neither this one nor any after it began later
		}
		if such(&e.Head) {
			at, _ := slices.BinarySearchFunc(newest, e, func(a, b *entry) int { return cmp.Compare(b.firstUID(), a.firstUID()) })
			newest = slices.Insert(newest, at, e)
			newest = newest[:min(len(newest), most)]
		}
	}
	for _, e := range newest {
		ids = append(ids, e.ID)
	}
	return ids
}

// link puts the entries in order, and joins each to its parent.
func (x *Index) link() {
	slices.Reverse(x.ordered) // ids begin with a date, so this leaves little to sort
	slices.SortStableFunc(x.ordered, func(a, b *entry) int { return cmp.Compare(b.ended, a.ended) })
	for place, e := range x.ordered {
		e.place, e.parent, e.firstChild, e.RolledOver = place, x.entries[e.origin], nil, false
		e.size = e.file.Size
		if e.copies != "" {
			x.holders = append(x.holders, e)
		}
	}
	for _, e := range slices.Backward(x.ordered) {
		if e.forksMidway() {
			x.midwayForks = append(x.midwayForks, e)
		}
		if parent := e.parent; parent != nil {
			e.nextSibling, parent.firstChild = parent.firstChild, e
			parent.RolledOver = parent.RolledOver || e.sameWork && e.HasSessions() && e.sessions == parent.sessions
		}
	}
}

// children yields the ports that continue from this one, the one that ended last first.
func (e *entry) children() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for child := e.firstChild; child != nil && yield(child); {
			child = child.nextSibling
		}
	}
}
