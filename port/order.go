package port

import (
	"bytes"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/stateport/stateport/timeline"
)

// Events are ordered by their UIDs, which begin with the time. A clock can step back, and
// another machine's can be ahead, so what happens now gets a UID past every one in the store.

// recently is how old an event may be and still count as happening now, as one that is read
// from a transcript a little late. An older one is history, and keeps its place in time.
const recently = time.Hour

// newest is the highest UID of the user's own ports, and the port that has it.
type newest struct{ uid, portID string }

// floorFor returns the UID that a new event has to come after, or "".
func (w *Writer) floorFor(e *timeline.Event) string {
	now, highest := w.store.Now(), w.newest().uid
	if id, err := ulid.ParseStrict(highest); err != nil || id.Time() < ulid.Timestamp(now) || now.Sub(e.CreatedAt) > recently {
		return e.UID
	}
	return max(e.UID, highest)
}

// newest reads the port that state.json names for it, or failing that all of them.
func (w *Writer) newest() *newest {
	if w.highest != nil {
		return w.highest
	}
	w.highest = &newest{}
	w.namedNewest = w.store.readState().NewestPortID
	if validPortID(w.namedNewest) {
		w.lookForNewest(w.namedNewest)
	}
	if w.highest.uid == "" {
		ids, _ := listPorts(w.store.path(portsDir)) // what cannot be read has no place in the order
		for _, id := range ids {
			w.lookForNewest(id)
		}
	}
	return w.highest
}

func (w *Writer) lookForNewest(portID string) {
	if !w.store.isForeign(portID) {
		content, _ := readFile(w.path(portID), maxPortSize)
		w.highest.raise(portID, content)
	}
}

// raise takes in the UIDs in the text of a port, without decoding it. Inside a JSON string the key's quotes would be escaped.
func (n *newest) raise(portID string, text []byte) {
	for {
		_, rest, found := bytes.Cut(text, []byte(`"uid":`))
		if text = bytes.TrimLeft(rest, ` "`); !found || len(text) < ulid.EncodedSize {
			return
		}
		if uid := text[:ulid.EncodedSize]; string(uid) > n.uid {
			if id, err := ulid.ParseStrict(string(uid)); err == nil {
				n.uid, n.portID = id.String(), portID
			}
		}
	}
}

// noteNewest follows the saving of a port.
func (w *Writer) noteNewest(portID string, doc *document) {
	highest := w.newest()
	if highest.raise(portID, doc.events); highest.portID != w.namedNewest {
		w.namedNewest = highest.portID
		w.changeState(func(st *state) { st.NewestPortID = highest.portID })
	}
}

// forgetNewest makes the next write look through all the ports.
func (w *Writer) forgetNewest() {
	w.highest = nil
	w.changeState(func(st *state) { st.NewestPortID = "" })
}
