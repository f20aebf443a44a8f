package timeline

import (
	"slices"
	"strings"
	"time"
)

// PortStatus says whether a port can still be written.
type PortStatus string

// A port is Active until it is ended. It is then Paused and takes no more
// events: work that goes on does so in a child.
const (
	Active PortStatus = "active"
	Paused PortStatus = "paused"
)

// Port is one stretch of a thread of work.
type Port struct {
	ID        string     `json:"port_id"`
	Title     string     `json:"title"`
	Status    PortStatus `json:"status"`
	CreatedAt time.Time  `json:"created_at"`
	Branch    string     `json:"branch,omitempty"`
	// Worktree is git's name for the linked worktree; empty is the main one.
	Worktree string `json:"worktree,omitempty"`
	// Parent is nil for work that continues none. [NewHistory] applies the Link events to it.
	Parent *Parent `json:"parent,omitempty"`
	// Notes marks a port that holds records made while no port was active.
	Notes bool `json:"notes,omitempty"`
	// Automatic marks a port that a hook or an import opened.
	Automatic bool      `json:"automatic,omitempty"`
	Sessions  []Session `json:"agent_sessions,omitempty"`
	// Shared says that the port came through git. It is set on reading and never stored.
	Shared bool `json:"shared,omitempty"`
	// Done says that someone declared the work finished or dropped. [NewHistory]
	// sets it, and gives a port that was renamed its new Title. It is never stored.
	Done bool `json:"done,omitempty"`
	// Activity is of the whole port, however much of it was read. [NewHistory] sets it for one that lacks nothing.
	Activity Activity `json:"-"`
	// Lacks names the parts that were not read, and Contents says what is in them.
	Lacks    Parts    `json:"-"`
	Contents Contents `json:"-"`

	// Events is never empty, and rises by event id. A shared copy has gaps.
	Events []*Event `json:"-"`

	updates portUpdates
	link    portLink
}

// Session is one conversation with an agent, and how much of it the port holds.
type Session struct {
	Host       string `json:"host"`
	ID         string `json:"session_id"`
	Transcript string `json:"transcript,omitempty"`
	// StartedBy is the id of the conversation whose agent started this one. Its prompts are not the user's.
	StartedBy string `json:"started_by,omitempty"`
	// Branch is the one that the transcript last named. The port has another if the conversation ran in another clone.
	Branch string `json:"branch,omitempty"`
	// Offset is the number of bytes of the transcript that have been read.
	Offset int64 `json:"offset,omitempty"`
	// Subagents gives the offsets in the transcripts of agents that it spawned, by file name.
	Subagents map[string]int64 `json:"subagents,omitempty"`
	// Ahead holds fingerprints of recorded events that the transcript may yet repeat.
	Ahead []string `json:"ahead,omitempty"`
	// Revision rises with each write, so of the ports that name a session the
	// one with the highest knows how far it has been read.
	Revision int `json:"revision,omitempty"`
}

// IsOnOtherMachine reports whether the port was pulled without its code. Its Worktree is then "name@machine".
func (p *Port) IsOnOtherMachine() bool { return strings.Contains(p.Worktree, "@") }

// Last returns the port's newest event.
func (p *Port) Last() *Event { return p.Events[len(p.Events)-1] }

// Clone returns a copy of the port and its events, which another History can take over.
func (p *Port) Clone() *Port {
	copied, events := *p, make([]Event, len(p.Events))
	copied.Events = make([]*Event, len(p.Events))
	for i, e := range p.Events {
		events[i], copied.Events[i] = *e, &events[i]
	}
	return &copied
}

// through returns the port's events up to the one with that id, inclusive.
func (p *Port) through(eventID string) []*Event {
	end, _ := slices.BinarySearchFunc(p.Events, EventNumber(eventID)+1, func(e *Event, n int) int {
		return EventNumber(e.EventID) - n
	})
	return p.Events[:end]
}
