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
	// InCache says that the cache could not be removed.
	InCache bool
}

// Forget erases an event's text from ports and caches. The event keeps its place.
func (e *Engine) Forget(ctx context.Context, name string) (*Forgotten, error) {
	history, err := e.Read(Everything)
	if err != nil {
		return nil, err
	}
	event, err := e.Event(history, name)
	if err != nil {
		return nil, err
	}
	forgotten, err := e.erase(ctx, event, eventsWithText(history, event))
	if err == nil && event.Type == timeline.Intent && event.Claim != timeline.Inferred {
		e.Warn("the port keeps its id, %s, which was made from that title", event.PortID)
	}
	return forgotten, err
}

// ForgetToo erases what is left here of events that were forgotten on one of the
// user's machines, given as they were before. It returns nil if nothing is left.
func (e *Engine) ForgetToo(ctx context.Context, originals []*timeline.Event) (*Forgotten, error) {
	if len(originals) == 0 {
		return nil, nil
	}
	history, err := e.Read(Everything)
	if err != nil {
		return nil, err
	}
	erased := slices.DeleteFunc(eventsWithText(history, originals...), func(event *timeline.Event) bool { return event.Forgotten })
	if len(erased) == 0 {
		return nil, nil
	}
	return e.erase(ctx, erased[0], erased)
}

// eventsWithText returns the events and all that repeat them, oldest first.
func eventsWithText(history *timeline.History, originals ...*timeline.Event) []*timeline.Event {
	holders := map[*timeline.Event]bool{}
	for _, original := range originals {
		if held := history.Event(original.UID); held != nil {
			maps.Copy(holders, eventsWithTitle(history, held))
		}
		for _, event := range history.Events() {
			if event.UID == original.UID && event.PortID == original.PortID || repeats(event, original) {
				holders[event] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(history.Events()), func(event *timeline.Event) bool { return !holders[event] })
}

// erase empties the events, which are oldest first and include the one that the user named.
func (e *Engine) erase(ctx context.Context, event *timeline.Event, events []*timeline.Event) (*Forgotten, error) {
	forgotten := &Forgotten{Event: event, Copies: len(events) - 1, Earliest: events[0].UID}
	uids := map[string][]string{}
	for _, erased := range events {
		uids[erased.PortID] = append(uids[erased.PortID], erased.UID)
	}
	e.ports.Close() // the cache is about to be deleted
	err := e.Write(ctx, nil, func(w *port.Writer) error {
		defer func() { // after a failure too, since some ports may have been rewritten
			if err := w.ClearCache(); err != nil {
				forgotten.InCache = true
				e.Warn("the cache may still hold the text, because %v; remove %s", err, e.Store.Path(port.Cache))
			}
		}()
		for _, portID := range slices.Sorted(maps.Keys(uids)) {
			shared, err := w.Forget(portID, uids[portID])
			if err != nil {
				return err
			}
			if shared {
				forgotten.Shared = append(forgotten.Shared, e.Store.SharedPath(portID))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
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
		return false // see eventsWithTitle
	}
	words := func(text string) string { return strings.Join(strings.Fields(strings.TrimSuffix(text, "…")), " ") }
	copied, source := words(event.Text), words(original.Text)
	derived := event.Claim == timeline.Inferred && (event.Type == timeline.Intent || event.Type == timeline.Next)
	return derived && copied != "" && source != "" && (strings.Contains(source, copied) || strings.Contains(copied, source))
}
