package capture

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/timeline"
)

// maxAhead bounds the fingerprints of a session. Nearly all are used up within a turn.
const maxAhead = 300

// reading is what a conversation's transcript has gained, and what its hook has just seen.
type reading struct {
	// from is the session as it was before the reading, and offset and subagents are where that ended.
	from      timeline.Session
	offset    int64
	subagents map[string]int64
	about     agent.Session
	// rereads is set for a transcript that is always read from its start.
	rereads bool
	// lostCursor is set if the cache did not know what had been read.
	lostCursor bool

	// settled events come from lines that nothing later can change, tail from the
	// turn that the transcript ends in, and witnessed from the hook itself.
	settled, tail, witnessed []*timeline.Event
	withdrawals              withdrawals
	// recordedTail is what the store holds already of the tail of a transcript that was read again.
	recordedTail []*timeline.Event
	// passed holds the notices before the old offset, if the reading had to go over those lines again.
	passed []agent.Fact
	// notices holds the texts of all the notices that were read.
	notices []string
	// If the transcript ends in the middle of a turn, cutOff is the event that would
	// say so, and lastWords are the agent's latest in that turn.
	cutOff    *timeline.Event
	lastWords []*timeline.Event
	// facts counts all that was read, and leftOut what was past the bounds of a reading.
	facts, leftOut int
	// By path, cursors are at the new offsets, and rebuilt at the old ones, where the cache had lost them.
	cursors, rebuilt map[string]agent.Cursor
}

func newReading(from timeline.Session) *reading {
	return &reading{
		from: from, offset: from.Offset, subagents: from.Subagents,
		cursors: map[string]agent.Cursor{}, rebuilt: map[string]agent.Cursor{},
	}
}

// reconcile returns the events that are new to a port which holds those sessions,
// and the session to write with them. It reads no file and no clock.
//
// The same thing can arrive three times: from a hook, from the open end of the
// transcript, and from the transcript once it is settled. The first to arrive
// leaves a fingerprint in the session's Ahead, which keeps the later ones out.
func (read *reading) reconcile(held []timeline.Session) (events []*timeline.Event, session timeline.Session) {
	session = read.from
	for _, other := range held {
		if sameSession(session)(other) && other.Revision > session.Revision {
			session = other
		}
	}
	ahead := slices.Clone(session.Ahead)
	var sources []string
	// If the offsets have moved, another process has recorded these lines meanwhile.
	if session.Offset == read.from.Offset && maps.Equal(session.Subagents, read.from.Subagents) {
		session.Offset, session.Subagents = read.offset, read.subagents
		for i, event := range slices.Concat(read.settled, read.tail) {
			like, isSettled := contentKey(event), i < len(read.settled)
			at := slices.IndexFunc(ahead, func(known string) bool { return known == event.Source || known == like })
			switch {
			case at < 0 && isSettled:
				events = append(events, event)
			case at < 0:
				events, sources = append(events, event), append(sources, event.Source)
			case isSettled && !read.rereads:
				ahead = slices.Delete(ahead, at, at+1)
			}
		}
	}
	for _, event := range read.recordedTail {
		if !slices.Contains(ahead, event.Source) && !slices.Contains(ahead, contentKey(event)) {
			sources = append(sources, event.Source)
		}
	}
	ahead = append(ahead, sources...)
	for _, event := range read.witnessed {
		if event.Type == timeline.Stopped && read.cutOff != nil {
			ahead = append(ahead, read.cutOff.Source) // the hook knows better how the turn ended
		}
		if told := lastAccountOf(events, event); told >= 0 {
			event.Source, event.Via = events[told].Source, events[told].Via
			event.ResetsAt = cmp.Or(event.ResetsAt, events[told].ResetsAt)
			events[told] = event
		} else if event.Type != timeline.Prompt || !slices.Contains(read.notices, event.Text) {
			events, ahead = append(events, event), append(ahead, contentKey(event))
		}
	}
	if session.StartedBy != "" {
		events = slices.DeleteFunc(events, isTalk)
	}
	for _, event := range events {
		event.Conversation = session.ID
	}
	events, ahead = read.withdrawals.resolve(events, ahead)
	session.Transcript, session.Ahead = read.from.Transcript, ahead[max(0, len(ahead)-maxAhead):]
	session.Revision++
	return events, session
}

// lastAccountOf finds a transcript's account of what a hook saw, or returns -1. No such account is Confirmed.
func lastAccountOf(events []*timeline.Event, witnessed *timeline.Event) int {
	like := contentKey(witnessed)
	for i, event := range slices.Backward(events) {
		if event.Claim != timeline.Confirmed && contentKey(event) == like {
			return i
		}
	}
	return -1
}

func sameSession(session timeline.Session) func(timeline.Session) bool {
	return func(other timeline.Session) bool { return other.Host == session.Host && other.ID == session.ID }
}

// moved reports whether a transcript of the conversation has grown.
func (read *reading) moved() bool {
	return read.offset != read.from.Offset || !maps.Equal(read.subagents, read.from.Subagents)
}

// interruptsWork reports whether a prompt that comes now finds the agent at work on
// an earlier one, by both the port and the transcript. Hooks do not say so themselves.
func (read *reading) interruptsWork(p *timeline.Port) bool {
	if read.cutOff == nil {
		return false
	}
	hasWorked := read.lastWords != nil
	for _, event := range slices.Backward(slices.Concat(p.Events, read.settled)) {
		switch {
		case event.Conversation != "" && event.Conversation != read.from.ID:
		case event.Type == timeline.Reply, event.Type == timeline.Stopped, event.Type == timeline.Withdrawal && event.Via != timeline.ViaClient:
			return false
		case event.Type == timeline.Prompt:
			return hasWorked || event.Via != ""
		default:
			hasWorked = true
		}
	}
	return false
}
