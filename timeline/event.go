// Package timeline is Stateport's vocabulary: events, the ports that hold
// them, and the fold that turns them into the state of the work.
//
// Start with [NewHistory], which orders the events of all ports, and
// [History.Fold], which says how things stand from one [View]. The package
// opens no file and reads no clock.
package timeline

import (
	"slices"
	"time"
)

// Type says what an event is. Readers keep and pass over types they do not know.
type Type string

// Marks are the events that someone records on purpose.
const (
	Mark     Type = "mark"
	Decision Type = "decision"
	Failed   Type = "failed"
	Verified Type = "verified"
	Next     Type = "next"
)

// Records stay open across ports. An Update changes a record or retires a mark.
const (
	Goal     Type = "goal"
	Task     Type = "task"
	Rule     Type = "rule"
	Risk     Type = "risk"
	Question Type = "question"
	Map      Type = "map"
	Update   Type = "update"
)

// These open and end a port.
const (
	Intent  Type = "intent"
	Change  Type = "change"
	Closed  Type = "closed"
	Handoff Type = "handoff"
)

// Link joins ports to threads, or parts them: see Event.Links.
const Link Type = "link"

// These come from an agent's transcript.
const (
	// Prompt holds the user's words, by whichever way they came: see Event.Via.
	Prompt Type = "prompt"
	// Progress holds what the agent said in mid-turn, and Reply what it ended a turn with.
	Progress Type = "progress"
	Reply    Type = "reply"
	Ran      Type = "command"
	Edit     Type = "edit"
	// Plan holds the agent's whole plan, one item on each line.
	Plan Type = "plan"
	// Proposal holds a plan that the agent wrote for the user to approve, as in a host's plan mode.
	Proposal Type = "proposal"
	// Summary holds what the host put in place of the conversation when it compacted it.
	Summary Type = "summary"
	// Withdrawal says that the user took back the events in Event.Withdraws.
	Withdrawal Type = "withdrawal"
	// Stopped says how a conversation broke off, as a phrase: "cut off by a usage limit".
	Stopped Type = "stopped"
)

// Undo says that the code in Event.Files was put back as it had been before the events in
// Event.Undoes. It names none if it took back a pull, and an earlier Undo if it is a redo.
const Undo Type = "undo"

// IsMark reports whether t is one of the marks.
func (t Type) IsMark() bool {
	return slices.Contains([]Type{Mark, Decision, Failed, Verified, Next}, t)
}

// IsRecord reports whether an event of this type opens a record.
func (t Type) IsRecord() bool {
	return slices.Contains([]Type{Goal, Task, Rule, Risk, Question, Map}, t)
}

// Claim says how far to trust an event.
type Claim string

// Confirmed is only for what Stateport saw happen on this machine.
const (
	Confirmed     Claim = "confirmed"
	UserAuthored  Claim = "user-authored"
	AgentAuthored Claim = "agent-authored"
	Inferred      Claim = "inferred"
	UnknownClaim  Claim = "unknown"
)

// Event is one entry of a port's timeline. Paths in it are relative to the
// project's root and use forward slashes.
type Event struct {
	// ID, PortID and Shared are filled in on reading and never stored.
	ID     string `json:"id,omitempty"`
	PortID string `json:"port_id,omitempty"`
	Shared bool   `json:"shared,omitempty"`

	EventID   string    `json:"event_id"`
	UID       string    `json:"uid"`
	Type      Type      `json:"type"`
	Text      string    `json:"text"`
	Claim     Claim     `json:"claim"`
	CreatedAt time.Time `json:"created_at"`
	// Author names the agent through which the event came; empty is the user.
	Author string `json:"author,omitempty"`
	// Conversation is the id that this agent has for the conversation, if it is known.
	Conversation string   `json:"conversation,omitempty"`
	Why          string   `json:"why,omitempty"`
	Files        []string `json:"files,omitempty"`
	// Supersedes is the UID of the mark that this one replaces.
	Supersedes string `json:"supersedes,omitempty"`
	// Via says how a prompt came, and Answers holds the question or the refused call that it responds to.
	Via     Via    `json:"via,omitempty"`
	Answers string `json:"answers,omitempty"`
	// ResetsAt is when the limit that stopped a conversation resets, if its host said.
	ResetsAt *time.Time `json:"resets_at,omitempty"`
	// Withdraws names the events that a withdrawal takes back: by UID, or by
	// Source if they were written together with it.
	Withdraws []string `json:"withdraws,omitempty"`
	// Undoes holds the UIDs of the events that an Undo takes back.
	Undoes []string `json:"undoes,omitempty"`
	// Told says what the agent was given with a prompt, or at its start before it: "orientation",
	// "capsule:" and a port's id, or the UID of an event that was recalled.
	Told []string `json:"told,omitempty"`
	// Links gives each port that a Link event names, by id, its parent or nil.
	Links map[string]*Parent `json:"links,omitempty"`
	// Source identifies what the event was imported from, so that it is imported once.
	Source string `json:"source,omitempty"`
	// Machine names the user's other machine that recorded the event; empty is this one.
	Machine string `json:"machine,omitempty"`
	// Forgotten marks an event whose content was erased.
	Forgotten bool `json:"forgotten,omitempty"`

	// Fields holds a new record's fields, or the new values of an update.
	Fields   *Fields   `json:"fields,omitempty"`
	Update   *Revision `json:"update,omitempty"`
	Command  *Command  `json:"command,omitempty"`
	Snapshot *Snapshot `json:"snapshot,omitempty"`

	// Floor keeps the event's place in a port that was read in part. It is the
	// highest UID before it there, if that is higher than its own.
	Floor string `json:"-"`

	rank int // place in the order of its History
}

// After reports whether e comes later than other in the History that holds both.
func (e *Event) After(other *Event) bool { return e.rank > other.rank }

// NewestFirst compares two events of one History, for sorting.
func NewestFirst(a, b *Event) int { return b.rank - a.rank }

// IsCheck reports whether the event is a run of a check, or a claim that one passed.
func (e *Event) IsCheck() bool {
	if e.Command == nil {
		return e.Type == Verified
	}
	return e.Type == Verified || e.Type == Failed || e.Command.Check
}

// Snapshot is the code at an event.
type Snapshot struct {
	// Tree is the git tree of the working copy, uncommitted and untracked files
	// included. It is empty if that could not be taken.
	Tree   string `json:"tree,omitempty"`
	Head   string `json:"head,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Blobs gives the object ids of named paths, empty for one that is not in
	// the tree. They can be compared when the tree has expired or is on another machine.
	Blobs map[string]string `json:"blobs,omitempty"`
	// Unstored lists what is in the tree by fingerprint only.
	Unstored []string `json:"unstored,omitempty"`
}
