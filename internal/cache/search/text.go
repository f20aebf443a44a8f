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

// ownTexts is Texts for an event that is not a record. A change to it needs a new segmentVersion.
func ownTexts(e *timeline.Event, inNotesPort bool) (body, rest string) {
	if e.Update != nil || e.Type == timeline.Closed || e.Type == timeline.Handoff || e.Type == timeline.Intent && inNotesPort {
		return "", ""
	}
	var parts []string
	for _, text := range e.Texts() {
		if *text != e.Text && (e.Command == nil || text != &e.Command.Variant) {
			parts = append(parts, *text)
		}
	}
	parts = append(parts, e.Files...)
	return e.Text, joinLines(parts)
}

func joinLines(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func weight(state *timeline.State, e *timeline.Event) float64 {
	if r := state.Record(e.UID); state.RetiredBy(e) != nil || r != nil && r.Status == timeline.Dropped {
		return 0.3
	}
	return classOf(e).weight()
}

// Class is what is known of an indexed event without reading it.
type Class struct {
	Type                timeline.Type
	IsCheck, HasCommand bool
}

func classOf(e *timeline.Event) Class {
	return Class{Type: e.Type, IsCheck: e.IsCheck(), HasCommand: e.Command != nil}
}

func (c Class) weight() float64 {
	switch {
	case c.HasCommand || c.Type == timeline.Reply || c.Type == timeline.Progress || c.Type == timeline.Edit:
		return 0.5
	case c.Type.IsRecord() || c.Type == timeline.Decision || c.Type == timeline.Failed:
		return 1.25
	}
	return 1
}
