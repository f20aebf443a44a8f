package port

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/stateport/stateport/timeline"
)

// ErrGap is the cause of a Problem with an [Excerpt] that continues from an event which the store lacks.
var ErrGap = errors.New("its earlier events are missing here")

// Delivery is excerpts from one of the user's other machines.
type Delivery struct {
	// Machine is the sender's name. New events that name no machine are given it.
	Machine string
	// Excerpts holds at most one for each port.
	Excerpts []Excerpt
	// Worktree says which worktree here a port belongs to, given its header there.
	// here is nil for a port that is new. It is not asked if this store has gone on in the port.
	Worktree func(there, here *timeline.Port) string
}

// Merged says what a [Delivery] changed.
type Merged struct {
	// Ports lists the ports that were written, and Events counts the events that were added to them.
	Ports  []string
	Events int
	// Ended lists the ports that were active here, and had been ended there.
	Ended []string
	// Forgotten holds the events that one store has whole and the other has forgotten,
	// with their content. Merge erases nothing: that is left to the caller.
	Forgotten []*timeline.Event
	// Problems are the ports that were left as they are.
	Problems []*Problem
}

// Merge takes in a delivery, one atomic write for each port. Doing it again
// changes nothing, and completes one that was interrupted. docs/format.md gives the rules.
func (w *Writer) Merge(delivery Delivery) (*Merged, error) {
	m := &merger{Writer: w, Delivery: delivery, interleaved: map[string]bool{}}
	w.opened.doc = nil
	w.sweep()
	for _, excerpt := range delivery.Excerpts {
		doc, err := m.combine(excerpt)
		if err != nil {
			m.result.Problems = append(m.result.Problems, asProblem(w.path(excerpt.PortID), err))
		} else if doc != nil {
			if err := w.save(excerpt.PortID, doc); err != nil {
				return &m.result, err
			}
			m.result.Ports = append(m.result.Ports, excerpt.PortID)
		}
	}
	if len(m.result.Ports) > 0 {
		w.rememberAll(m.touched)
	}
	return &m.result, m.repointChildren()
}

type merger struct {
	*Writer
	Delivery
	result Merged
	// interleaved holds the ports whose events may be numbered differently in the two stores.
	interleaved map[string]bool
	pinned      bool
	// touched holds the headers of ports that are active, or have just been ended.
	touched []*timeline.Port
}

// storedEvent is an event and the line that holds it.
type storedEvent struct {
	*timeline.Event
	line []byte
}

// combine returns the port's new content, or nil if it is to stay as it is.
func (m *merger) combine(excerpt Excerpt) (*document, error) {
	arrived := &document{}
	if err := json.Unmarshal(excerpt.Header, &arrived.header); err != nil {
		return nil, err
	}
	there, err := arrived.head(excerpt.PortID)
	if err := cmp.Or(arrived.checkVersion(), err); err != nil {
		return nil, err
	}
	theirs, err := readEvents(excerpt.Events)
	if err != nil {
		return nil, err
	}
	doc, here, err := m.open(there.ID)
	m.opened.doc = nil // it is about to differ from the file
	switch {
	case errors.Is(err, fs.ErrNotExist) && excerpt.Continues:
		return nil, ErrGap
	case errors.Is(err, fs.ErrNotExist):
		return m.create(arrived, there, theirs)
	case err != nil:
		return nil, err
	case here.Shared:
		return nil, errors.New("it is someone else's word here, so it is not written")
	}

	header := encode(doc.header)
	added, ahead, err := m.mergeEvents(doc, excerpt, theirs)
	if err != nil {
		return nil, err
	}
	if added > 0 && here.Parent != nil {
		m.store.pinParent(doc, here.Parent) // doc was read before pinChildren wrote its file
	}
	if !ahead {
		here.Worktree = m.Worktree(there, here)
		setWorktree(&doc.header, here.Worktree)
	}
	mergeHeader(&doc.header, arrived.header, added > 0 && !ahead)
	wasActive := here.Status == timeline.Active
	if wasActive && there.Status == timeline.Paused {
		here.Status, m.result.Ended = timeline.Paused, append(m.result.Ended, here.ID)
		doc.header.set("status", here.Status)
	}
	if added == 0 && bytes.Equal(header, encode(doc.header)) {
		return nil, nil
	}
	m.result.Events += added
	if wasActive {
		m.touched = append(m.touched, here)
	}
	return doc, nil
}

func (m *merger) create(doc *document, head *timeline.Port, events []storedEvent) (*document, error) {
	if err := m.appendEvents(doc, events, nil); err != nil {
		return nil, err
	}
	head.Worktree = m.Worktree(head, nil)
	setWorktree(&doc.header, head.Worktree)
	m.store.repoint(doc, head.Parent)
	m.result.Events += len(events)
	if head.Status == timeline.Active {
		m.touched = append(m.touched, head)
	}
	return doc, nil
}

// mergeEvents returns how many events it added to the document, and whether it has some that theirs lacks.
func (m *merger) mergeEvents(doc *document, excerpt Excerpt, theirs []storedEvent) (added int, ahead bool, err error) {
	last, err := doc.last()
	if err != nil {
		return 0, false, err
	}
	// The usual case needs no decoding: what is new follows the last event, which has the same number in both.
	at := slices.IndexFunc(theirs, func(e storedEvent) bool { return e.UID == last.UID && e.EventID == last.EventID })
	if excerpt.Continues && at >= 0 && last.Type != timeline.Handoff && !slices.ContainsFunc(theirs[:at+1], isForgotten) {
		return len(theirs) - at - 1, false, m.appendEvents(doc, theirs[at+1:], nil)
	}

	ours, err := readEvents(doc.lines())
	if err != nil {
		return 0, false, err
	}
	held := byUID(ours)
	first, known := held[theirs[0].UID]
	if excerpt.Continues && !known {
		return 0, false, ErrGap
	} else if !excerpt.Continues && ours[0].UID != theirs[0].UID {
		return 0, false, errors.New("the other machine has a different port with the same id")
	}
	for _, e := range theirs {
		if mine, known := held[e.UID]; known && mine.Forgotten != e.Forgotten {
			whole := mine
			if mine.Forgotten {
				whole = e
			}
			whole.PortID = excerpt.PortID
			m.result.Forgotten = append(m.result.Forgotten, whole.Event)
		}
	}
	all := interleave(ours, theirs)
	added = len(all) - len(ours)
	ahead = timeline.EventNumber(first.EventID) > timeline.EventNumber(theirs[0].EventID) ||
		len(all) > timeline.EventNumber(theirs[len(theirs)-1].EventID)
	m.interleaved[excerpt.PortID] = true
	if added == 0 {
		return 0, ahead, nil
	}
	if err := m.pinChildren(); err != nil {
		return 0, false, err
	}
	doc.events = nil
	return added, ahead, m.appendEvents(doc, all, held)
}

func isForgotten(e storedEvent) bool { return e.Forgotten }

// appendEvents numbers the events on from the document's last, and names the sender in those that were not held.
func (m *merger) appendEvents(doc *document, events []storedEvent, held map[string]storedEvent) error {
	number := 0
	if len(doc.events) > 0 {
		last, err := doc.last()
		if err != nil {
			return err
		}
		number = timeline.EventNumber(last.EventID)
	}
	for _, e := range events {
		number++
		if timeline.EventNumber(e.EventID) != number {
			var members object
			if err := json.Unmarshal(e.line, &members); err != nil {
				return err
			}
			members.set("event_id", timeline.EventID(number))
			e.line = encode(members)
		}
		if e.Machine == "" && !e.Forgotten && held[e.UID].Event == nil {
			e.line = slices.Concat(e.line[:len(e.line)-1], []byte(`,"machine":`), encode(m.Machine), []byte("}"))
		}
		doc.append(e.line)
	}
	// The room that is held back for ending a port serves the two machines' work too.
	if number >= maxEvents+endingEvents || len(doc.events) > maxPortSize-maxSmallFile {
		return fmt.Errorf("with the other machine's events it would be over the limit of 100,000 events or %d MiB", maxPortSize>>20)
	}
	return nil
}

// readEvents decodes and validates lines, and puts each on one line.
func readEvents[Line ~[]byte](lines []Line) ([]storedEvent, error) {
	if len(lines) == 0 {
		return nil, errors.New("its timeline is empty")
	}
	events, previous := make([]storedEvent, len(lines)), 0
	for i, line := range lines {
		var compact bytes.Buffer
		e := &timeline.Event{}
		if err := cmp.Or(json.Compact(&compact, line), json.Unmarshal(line, e), validateEvent(e, previous)); err != nil {
			return nil, fmt.Errorf("event %d: %w", i+1, err)
		}
		events[i], previous = storedEvent{e, compact.Bytes()}, timeline.EventNumber(e.EventID)
	}
	return events, nil
}

func asProblem(path string, err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	return &Problem{Path: path, Err: err}
}
