package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Forgotten says what Forget reached, and what it could not.
type Forgotten struct {
	Event *timeline.Event
	// Copies counts the other events that repeated the text or revised the record.
	Copies int
	// Shared lists the rewritten files that git may have an older version of.
	Shared []string
	// Earliest is the UID of the first event that held the text. Rooms that show it still hold the text.
	Earliest string
}

// Forget erases an event's text from ports and caches. The event keeps its place.
func (e *Engine) Forget(ctx context.Context, name string) (*Forgotten, error) {
	history, err := e.History()
	if err != nil {
		return nil, err
	}
	event, err := e.Event(history, name)
	if err != nil {
		return nil, err
	}
	forgotten := &Forgotten{Event: event, Copies: -1}
	uids, earliest := map[string][]string{}, event
	titles := titleHolders(history, event)
	for _, other := range history.Events() {
		if other == event || titles[other] || repeats(other, event) {
			uids[other.PortID] = append(uids[other.PortID], other.UID)
			if forgotten.Copies++; earliest.After(other) {
				earliest = other
			}
		}
	}
	err = e.Write(ctx, nil, func(w *port.Writer) error {
		for _, portID := range slices.Sorted(maps.Keys(uids)) {
			shared, err := w.Forget(portID, uids[portID])
			if err != nil {
				return err
			}
			if shared {
				forgotten.Shared = append(forgotten.Shared, e.store.SharedPath(portID))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if event.Type == timeline.Intent && event.Claim != timeline.Inferred {
		e.Warn("the port keeps its id, %s, which was made from that title", event.PortID)
	}
	forgotten.Earliest = earliest.UID
	return forgotten, nil
}

// repeats reports whether an event holds the text of another because Stateport
// copied it there, or holds more of the same record.
func repeats(event, original *timeline.Event) bool {
	if event.Update != nil {
		return original.Type.IsRecord() && event.Update.Target == original.UID
	}
	if event.Forgotten || original.Forgotten {
		return false
	}
	if event.Type == timeline.Intent && original.Type == timeline.Intent {
		return false // see titleHolders
	}
	words := func(text string) string { return strings.Join(strings.Fields(strings.TrimSuffix(text, "…")), " ") }
	copied, source := words(event.Text), words(original.Text)
	derived := event.Claim == timeline.Inferred && (event.Type == timeline.Intent || event.Type == timeline.Next)
	return derived && copied != "" && source != "" && (strings.Contains(source, copied) || strings.Contains(copied, source))
}
