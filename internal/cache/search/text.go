package search

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/timeline"
)

// Texts returns an event's own text, and the rest of what it says. A record
// speaks for its updates, so it is found by what it used to say too.
func Texts(state *timeline.State, e *timeline.Event) (body, rest string) {
	r := state.Record(e.UID)
	if r == nil {
		return ownTexts(e, state.PortOf(e) != nil && state.PortOf(e).Notes)
	}
	parts := append([]string{e.Why}, e.Files...)
	if r.Text != e.Text {
		parts = append(parts, e.Text)
	}
	for _, change := range append([]*timeline.Event{e}, r.Updates...) {
		if f := change.Fields; f != nil {
			for _, text := range (&timeline.Event{Fields: f}).Texts() {
				parts = append(parts, *text)
			}
			parts = append(parts, f.Files...)
		}
	}
	return r.Text, joinLines(parts)
}

// ownTexts is what one event says by itself.
func ownTexts(e *timeline.Event, inNotesPort bool) (body, rest string) {
	if e.Type == timeline.Closed || e.Type == timeline.Handoff || e.Type == timeline.Intent && inNotesPort {
		return "", ""
	}
	var parts []string
	for _, text := range e.Texts() {
		if *text != e.Text && (e.Command == nil || text != &e.Command.Variant) {
			parts = append(parts, *text)
		}
	}
	parts = append(parts, filesOf(e)...)
	if e.Update != nil { // its text only says what it changes
		return "", joinLines(parts)
	}
	return e.Text, joinLines(parts)
}

func joinLines(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
