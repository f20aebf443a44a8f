package project

import (
	"cmp"
	"time"

	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Change is one field of a record taking a new value.
type Change struct {
	// ID names the update. Field is a JSON key, and empty if the update only confirmed the record.
	ID        string         `json:"id"`
	Field     string         `json:"field"`
	From      string         `json:"from"`
	To        string         `json:"to"`
	Claim     timeline.Claim `json:"claim"`
	Author    string         `json:"author,omitempty"`
	Shared    bool           `json:"shared,omitempty"`
	CreatedAt time.Time      `json:"created_at"`

	origin string
}

// changes returns the history of a record's fields, oldest first.
func changes(r *timeline.Record) (all []Change) {
	var opening timeline.Fields
	if r.Event.Fields != nil {
		opening = withShortIDs(*r.Event.Fields)
	}
	opening.Text, opening.Why, opening.Files = r.Event.Text, r.Event.Why, r.Event.Files
	if r.Event.Type == timeline.Task {
		opening.Status = cmp.Or(opening.Status, timeline.Todo)
	}
	opening.Status = cmp.Or(opening.Status, timeline.Open)
	latest := map[string]string{}
	for _, update := range r.Updates {
		change := Change{ID: update.ID, Claim: update.Claim, Author: update.Author, Shared: update.Shared, CreatedAt: update.CreatedAt, origin: layout.Origin(update)}
		if len(update.Update.Changed) == 0 {
			all = append(all, change)
		}
		for _, field := range update.Update.Changed {
			was, changedBefore := latest[field]
			if !changedBefore {
				was = opening.Value(field)
			}
			latest[field] = ValueIn(update, field)
			change.Field, change.From, change.To = field, was, latest[field]
			all = append(all, change)
		}
	}
	return all
}

// ValueIn returns the value that an update gave a field, as people read it.
func ValueIn(update *timeline.Event, field string) string {
	if update.Fields == nil {
		return ""
	}
	return new(withShortIDs(*update.Fields)).Value(field)
}

func (c Change) String() string {
	switch {
	case c.Field == "":
		return "as it stands"
	case c.From == "":
		return layout.Clip(c.To, layout.Long)
	}
	return layout.Clip(c.From, layout.Short) + " → " + cmp.Or(layout.Clip(c.To, layout.Long), "(none)")
}

func printChanges(s *term.Screen, changes []Change, now time.Time) {
	var rows [][]term.Cell
	for i, c := range changes {
		row := []term.Cell{layout.Dim(c.ID), layout.Dim(prose.Ago(c.CreatedAt, now)), layout.Dim(c.origin), {Text: cmp.Or(c.Field, "confirmed")}, {Text: c.String()}}
		if i > 0 && changes[i-1].ID == c.ID {
			clear(row[:3])
		}
		rows = append(rows, row)
	}
	s.Table(rows)
}
