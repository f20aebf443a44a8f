package index

import (
	"slices"
	"time"

	"github.com/oklog/ulid/v2"
	quickjson "github.com/segmentio/encoding/json"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// summary is what the cache keeps of one port. It depends on that port alone.
type summary struct {
	Head
	stamp Stamp
	// headerJSON is the port without its events.
	headerJSON string
	// ends holds the stubs of its first and last events, and perhaps of its closing.
	ends fields
	// copies holds each [eventCopy].
	copies fields
	// details is empty until it is asked for, since the heads do without it.
	details details
	// makeDetails, if set, gives them without reading anything.
	makeDetails func() details
}

// summarise keeps the events if asked to, or if the port is active, since those will soon be needed.
func summarise(file *port.File, keepEvents bool) (*entry, error) {
	e := &entry{file: file, summary: summary{stamp: StampOf(*file)}}
	p, lines, err := file.Read()
	if err != nil {
		return nil, err
	}
	events, floors := p.Events, floorsOf(p.Events)
	e.Head = headOf(p, floors)
	header, err := quickjson.Marshal(p)
	if err != nil {
		return nil, err
	}
	e.headerJSON = string(header)
	ends := appendStub(nil, events[0], floors[0])
	last := len(events) - 1
	if last > 1 && events[last-1].Type == timeline.Closed && events[last-1].Claim != timeline.Inferred {
		ends = appendStub(ends, events[last-1], floors[last-1]) // it tells that the port was ended on request
	}
	if last > 0 {
		ends = appendStub(ends, events[last], floors[last])
	}
	e.ends, e.copies = fields(ends), copiesOf(events, lines, floors)
	if e.Active || keepEvents {
		e.events = events
	}
	if e.Active { // it is read again after every write, and most requests do without its details
		e.makeDetails = func() details { return detailsOf(events, lines, floors) }
	} else {
		e.details = detailsOf(events, lines, floors)
	}
	return e, nil
}

// header returns a new port without events.
func (s *summary) header() *timeline.Port {
	p := &timeline.Port{}
	_, _ = quickjson.Parse([]byte(s.headerJSON), p, quickjson.ZeroCopy) // it was encoded from one
	return p
}

// floorsOf returns each event's floor: the latest time in its UID and those before
// it, in milliseconds. A History orders events by that, so an event that is read
// without those before it must bring its floor along.
func floorsOf(events []*timeline.Event) []int64 {
	floors, floor := make([]int64, len(events)), int64(0)
	for i, e := range events {
		floor = max(floor, timeOf(e.UID))
		floors[i] = floor
	}
	return floors
}

func timeOf(uid string) int64 {
	id, _ := ulid.Parse(uid) // reading the port has checked it
	return int64(id.Time())
}

// Omitted is the type of a stub that stands for events which were not read. A
// stub has ids, a claim, an author, a conversation, a time and perhaps a snapshot. That of a port's
// opening or ending keeps its own type, and an intent's has the title for its text.
const Omitted timeline.Type = "omitted"

func opensOrEnds(e *timeline.Event) bool {
	return e.Type == timeline.Intent || e.Type == timeline.Closed || e.Type == timeline.Handoff
}

// codeOf returns what is needed of an event that is read only for its snapshot.
func codeOf(e *timeline.Event) *timeline.Event {
	if opensOrEnds(e) {
		return e
	}
	return &timeline.Event{
		EventID: e.EventID, UID: e.UID, Type: Omitted, Claim: e.Claim, Author: e.Author,
		Conversation: e.Conversation, CreatedAt: e.CreatedAt, Snapshot: e.Snapshot,
	}
}

func appendStub(to []byte, e *timeline.Event, floor int64) []byte {
	kind := Omitted
	if opensOrEnds(e) {
		kind = e.Type
	}
	for _, text := range []string{e.EventID, e.UID, string(kind), string(e.Claim), e.Author, e.Conversation} {
		to = appendText(to, text)
	}
	return appendNumber(appendNumber(appendNumber(to, e.CreatedAt.Unix()), e.CreatedAt.Nanosecond()), floor)
}

// stubs returns new stubs of the port's first and last events.
func (e *entry) stubs() []looseEvent {
	stubs := make([]looseEvent, 0, 3)
	for f := e.ends; f != ""; {
		event := &timeline.Event{EventID: f.text(), UID: f.text(), Type: timeline.Type(f.text()), Claim: timeline.Claim(f.text()), Author: f.text(), Conversation: f.text()}
		event.CreatedAt = time.Unix(f.number(), f.number()).UTC()
		if event.Type == timeline.Intent {
			event.Text = e.Title
		}
		stubs = append(stubs, looseEvent{event, f.number()})
	}
	return stubs
}

// lastCode returns the place of the last event that has a tree, or -1.
func lastCode(events []*timeline.Event) int {
	for i, e := range slices.Backward(events) {
		if e.Snapshot != nil && e.Snapshot.Tree != "" {
			return i
		}
	}
	return -1
}

func (s *summary) firstUID() string {
	f := s.ends
	f.text()
	return f.text()
}
