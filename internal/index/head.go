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
	Title, Branch, Worktree          string
	Active, Notes, Automatic, Shared bool

	// parentID and fork name the event that it continues from, and last is the number of its own last.
	parentID   string
	fork, last int
	sameWork   bool
	// ended is the floor of its last event.
	ended int64
	// sessions holds the id of each of its sessions.
	sessions fields
}

func headOf(p *timeline.Port, ended int64) Head {
	h := Head{
		Title: p.Title, Branch: p.Branch, Worktree: p.Worktree,
		Active: p.Status == timeline.Active, Notes: p.Notes, Automatic: p.Automatic, Shared: p.Shared,
		last: timeline.EventNumber(p.Last().EventID), ended: ended,
	}
	if parent := p.Parent; parent != nil {
		h.parentID, h.fork, h.sameWork = parent.PortID, timeline.EventNumber(parent.EventID), parent.SameWork
	}
	var sessions []byte
	for _, session := range p.Sessions {
		sessions = appendText(sessions, session.ID)
	}
	h.sessions = fields(sessions)
	return h
}

func (h *Head) append(to []byte) []byte {
	for _, text := range []string{h.Title, h.Branch, h.Worktree, h.parentID, string(h.sessions)} {
		to = appendText(to, text)
	}
	for _, flag := range []bool{h.Active, h.Notes, h.Automatic, h.Shared, h.sameWork} {
		to = appendFlag(to, flag)
	}
	return appendNumber(appendNumber(appendNumber(to, h.fork), h.last), h.ended)
}

func (f *fields) head() Head {
	return Head{
		Title: f.text(), Branch: f.text(), Worktree: f.text(), parentID: f.text(), sessions: fields(f.text()),
		Active: f.flag(), Notes: f.flag(), Automatic: f.flag(), Shared: f.flag(), sameWork: f.flag(),
		fork: int(f.number()), last: int(f.number()), ended: f.number(),
	}
}

// Ended returns the time of the port's latest event.
func (h *Head) Ended() time.Time { return time.UnixMilli(h.ended) }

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

// link puts the entries in order, and gives each its parent.
func (x *Index) link() {
	slices.Reverse(x.ordered) // ids begin with a date, so this leaves little to sort
	slices.SortStableFunc(x.ordered, func(a, b *entry) int { return cmp.Compare(b.ended, a.ended) })
	for place, e := range x.ordered {
		e.place, e.parent = place, x.entries[e.parentID]
	}
}
