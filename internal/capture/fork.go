package capture

import (
	"slices"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// noteFork looks at the first reading of a conversation. If its transcript opens
// with a copy of a conversation that is recorded, the copy is kept out of the
// store, and the new conversation goes on from the old one's port.
func (c *Conversation) noteFork(read *reading) {
	first := slices.IndexFunc(read.settled, func(e *timeline.Event) bool { return e.Type == timeline.Prompt })
	if first < 0 || len(read.settled) == 1 && read.witnessed != nil && lastAccountOf(read.settled, read.witnessed[0]) == 0 {
		return // it holds no prompt but the one that the hook is recording
	}
	// Only a turn that began before any hook of this conversation had run can be a copy.
	if seen, known := c.presence(c.host.Name(), c.event.Session); known && read.settled[first].CreatedAt.After(seen.Since.Add(hookLag)) {
		return
	}
	original := c.originalOf(read.settled[first], c.event.Session)
	copied, last := copiedFrom(original, read.settled)
	if last == nil || 2*len(copied) < len(read.settled) {
		return
	}
	// The end of the last turn is not settled until the fork's first prompt is written.
	for _, e := range original[slices.Index(original, last)+1:] {
		if e.Type == timeline.Prompt {
			break
		}
		copied, last = append(copied, contentKey(e)), e
	}
	read.from.Ahead = append(slices.Clone(read.from.Ahead), copied...)
	c.note(c.session(), func(p *presence) {
		p.Continues = &timeline.Parent{PortID: last.PortID, EventID: last.EventID, SameWork: true, Reason: timeline.Forked}
	})
}

// originalOf returns the events of the recorded conversation, other than the fork,
// that holds a prompt. Of several it takes the one whose prompt is nearest in time.
func (r *recorder) originalOf(prompt *timeline.Event, fork string) (events []*timeline.Event) {
	history, err := r.Read(engine.Scope{Events: []string{prompt.Text}})
	if err != nil {
		return nil // the write is about to say so
	}
	var match *timeline.Event
	for _, e := range history.Events() {
		alike := e.Type == timeline.Prompt && e.Author == prompt.Author && e.Text == prompt.Text && e.Conversation != fork
		if alike && (match == nil || e.CreatedAt.Sub(prompt.CreatedAt).Abs() < match.CreatedAt.Sub(prompt.CreatedAt).Abs()) {
			match = e
		}
	}
	if match == nil {
		return nil
	}
	if match.Conversation != "" {
		if whole, err := r.eventsOf(match.Conversation); err == nil && whole.Event(match.UID) != nil {
			history = whole
		}
	}
	for _, e := range history.Events() {
		// An event from before conversations had ids has only its port to go by.
		if e.Author == match.Author && e.Conversation == match.Conversation && (e.Conversation != "" || e.PortID == match.PortID) {
			events = append(events, e)
		}
	}
	return events
}

// copiedFrom returns the content keys of the events that repeat the original's, and the last event that is repeated.
func copiedFrom(original, events []*timeline.Event) (keys []string, last *timeline.Event) {
	unused := map[string][]*timeline.Event{}
	for _, e := range original {
		unused[contentKey(e)] = append(unused[contentKey(e)], e)
	}
	for _, e := range events {
		key := contentKey(e)
		if same := unused[key]; len(same) > 0 {
			if last == nil || same[0].After(last) {
				last = same[0]
			}
			keys, unused[key] = append(keys, key), same[1:]
		}
	}
	return keys, last
}
