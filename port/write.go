package port

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/timeline"
)

const (
	maxEvents = 100_000
	// endingEvents and endingBytes are held back so that a full port can still be ended.
	endingEvents = 1000
	endingBytes  = 16 << 20
)

// ErrPaused is the cause of a failure to write to a port that has been ended.
var ErrPaused = errors.New("it has been ended")

// Writer changes a store while its lock is held. Each method is one atomic,
// durable write: a crash leaves all of it or none.
type Writer struct {
	store *Store
	// backupIsBehind says that the second copy lacks something, or holds a port that has just gone.
	backupIsBehind bool
	// highest is nil until it is asked for, and namedNewest is the port that state.json names for it.
	highest     *newest
	namedNewest string
	// stateIsStale says that state.json was found to name no active port, so the next Append mends it.
	stateIsStale bool
	// opened saves reading the active port a second time in order to append to it.
	opened struct {
		doc  *document
		head *timeline.Port
	}
}

// Write claims the store, waits for its lock until ctx is done, and calls change.
// Slow work belongs before the call, since every other writer is waiting.
func (s *Store) Write(ctx context.Context, change func(*Writer) error) error {
	if err := errors.Join(s.Claim(), refuseLink(s.path(lockFile))); err != nil {
		return err
	}
	if _, err := makeFolder(s.dir, portsDir); err != nil {
		return err
	}
	for _, path := range s.lockFiles() {
		lock := flock.New(path)
		if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("another process holds the lock %s, and nothing was written; try again: %w", path, err)
		} else if err != nil {
			return err
		}
		defer lock.Close() // each is held until the write is over
	}
	return (&Writer{store: s}).backUpAround(change)
}

// lockFiles returns the locks that a writer takes, in order. Git clean may remove the store's while it is
// held, so the second copy has one too. A sandbox that cannot make that one can still take it once it is there.
func (s *Store) lockFiles() []string {
	if backup := s.backupDir(); backup != "" {
		path := filepath.Join(backup, backupLockFile)
		_ = os.Mkdir(backup, privateDir) // it is nearly always there
		if file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, privateFile); err == nil && file.Close() == nil {
			return []string{path, s.path(lockFile)}
		}
	}
	return []string{s.path(lockFile)}
}

// Create writes a new port with the events in p.Events. It gives the port its id
// and completes the events as Append does. It does not look for another active port.
func (w *Writer) Create(p *timeline.Port) error {
	name := p.Title
	if p.Events[0].Claim == timeline.Inferred {
		name = "session" // an id is shared and cannot be forgotten, so it holds no word of a prompt
	}
	for {
		p.ID = newPortID(p.CreatedAt, name)
		if _, err := os.Lstat(w.path(p.ID)); err != nil {
			break
		}
	}
	p.CreatedAt = storedTime(p.CreatedAt)
	if err := validatePort(p, p.ID); err != nil {
		return err
	}
	doc, err := newDocument(p)
	if err != nil {
		return err
	}
	if err := w.extend(doc, p.ID, 0, Addition{Events: p.Events, End: p.Status == timeline.Paused}); err != nil {
		return err
	}
	if err := w.save(p.ID, doc); err != nil {
		return err
	}
	w.remember(p)
	w.sweep()
	return nil
}

// Addition is one write to an active port.
type Addition struct {
	// Events get their EventID, UID, ID and PortID from the write. A UID that is
	// set beforehand is a floor: the event gets a later one, whatever the clock says.
	Events []*timeline.Event
	// Link, if set, may point the ith event at earlier ones, which have their UIDs by then.
	Link func(i int)
	// Sessions replace the port's sessions of the same host and id, or join them.
	Sessions []timeline.Session
	// End pauses the port.
	End bool
}

// Append adds to an active port, without decoding the events it has.
func (w *Writer) Append(portID string, add Addition) error {
	doc, p, err := w.open(portID)
	if err != nil {
		return err
	}
	if p.Status != timeline.Active {
		return fmt.Errorf("cannot write to port %s: %w", portID, ErrPaused)
	}
	w.opened.doc = nil // it is about to differ from the file
	last, err := doc.last()
	if err != nil {
		return &Problem{Path: w.path(portID), Err: err}
	}
	if err := w.extend(doc, portID, timeline.EventNumber(last.EventID), add); err != nil {
		return err
	}
	for _, session := range add.Sessions {
		p.Sessions = append(slices.DeleteFunc(p.Sessions, func(old timeline.Session) bool {
			return old.Host == session.Host && old.ID == session.ID
		}), session)
		doc.header.set("agent_sessions", p.Sessions)
	}
	if add.End {
		p.Status = timeline.Paused
		doc.header.set("status", p.Status)
	}
	if err := w.save(portID, doc); err != nil {
		return err
	}
	if add.End || w.stateIsStale {
		w.remember(p)
	}
	return nil
}

// extend numbers the events on from last and adds them to the document.
func (w *Writer) extend(doc *document, portID string, last int, add Addition) error {
	mostEvents, mostBytes := maxEvents, maxPortSize-endingBytes
	if add.End {
		mostEvents, mostBytes = maxEvents+endingEvents, maxPortSize-maxSmallFile
	}
	if last+len(add.Events) > mostEvents {
		return fault.New(fault.PortFull, "port %s has reached the limit of 100,000 events, and nothing was written", portID)
	}
	for i, e := range add.Events {
		if add.Link != nil {
			add.Link(i)
		}
		floor := w.floorFor(e)
		e.EventID, e.UID, e.CreatedAt = timeline.EventID(last+i+1), newUID(e.CreatedAt, floor), storedTime(e.CreatedAt)
		e.ID, e.PortID = timeline.ShortID(e.UID), portID
		line, err := encodeEvent(*e)
		if err := errors.Join(err, validateEvent(e, last+i)); err != nil {
			return fmt.Errorf("cannot record the event: %w", err)
		}
		doc.append(line)
		if floor != "" {
			w.highest.raise(portID, line) // so that the events of one write keep their order too
		}
	}
	if len(doc.events) > mostBytes {
		return fault.New(fault.PortFull, "port %s has reached the limit of %d MiB, and nothing was written", portID, maxPortSize>>20)
	}
	return nil
}

func storedTime(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

func (w *Writer) open(portID string) (*document, *timeline.Port, error) {
	if w.opened.doc != nil && w.opened.head.ID == portID {
		return w.opened.doc, w.opened.head, nil
	}
	if !validPortID(portID) {
		return nil, nil, fmt.Errorf("%q is not a port id: %w", portID, fs.ErrNotExist)
	}
	doc, head, err := openPort(w.path(portID), portID)
	if err != nil {
		return nil, nil, err
	}
	if w.store.isForeign(portID) {
		markShared(head)
	}
	w.opened.doc, w.opened.head = doc, head
	return doc, head, nil
}

func (w *Writer) save(portID string, doc *document) error {
	w.opened.doc = nil
	backUp := func(temporary string) { w.backUpPort(portID, temporary) }
	if err := atomicfile.WriteAfter(backUp, w.path(portID), privateFile, doc.parts()...); err != nil {
		w.backupIsBehind = true
		return fmt.Errorf("cannot write port %s, which is as it was: %w", portID, err)
	}
	w.noteNewest(portID, doc)
	return nil
}

// sweep removes the temporary files of writers that were killed. No other can
// be at work, since the lock is held.
func (w *Writer) sweep() {
	entries, _ := os.ReadDir(w.store.path(portsDir)) // litter can wait for the next sweep
	for _, entry := range entries {
		if name := entry.Name(); name[0] == '.' && strings.Contains(name, ".json") {
			_ = os.Remove(w.store.path(portsDir, name))
		}
	}
}

func (w *Writer) path(portID string) string { return w.store.path(portsDir, fileName(portID)) }
