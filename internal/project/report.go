package project

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/records"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Receipt is the reply to adding or setting: the record as it now stands, and what follows from the change.
type Receipt struct {
	Item
	// Changes are those that were just made to a record's fields.
	Changes   []Change   `json:"changes,omitempty"`
	Readiness *Readiness `json:"readiness,omitempty"`
	// Freed are the tasks that waited only on this one, which has now ended.
	Freed    []Item `json:"freed,omitempty"`
	Guidance string `json:"guidance,omitempty"`
	Commit   string `json:"commit,omitempty"`

	outcome *records.Outcome
}

// Report describes what Add or Set did.
func Report(_ context.Context, e *engine.Engine, o *records.Outcome) (*Receipt, error) {
	p, err := readRecords(e, "", o.Subject.UID)
	if err != nil {
		return nil, err
	}
	d := p.detail(cmp.Or(p.history.Event(o.Subject.UID), o.Subject))
	r := &Receipt{Item: d.Item, Readiness: d.Readiness, Guidance: o.Guidance, Commit: o.Commit, outcome: o}
	if o.Event == nil {
		return r, nil
	}
	r.Changes = slices.DeleteFunc(d.History, func(c Change) bool { return c.ID != o.Event.ID || c.Field == "" })
	if r.isOver() && r.changed("status") {
		r.Freed = slices.DeleteFunc(d.Holds, func(task Item) bool { return task.Unfinished != nil })
	}
	return r, nil
}

func (r *Receipt) changed(fields ...string) bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return slices.Contains(fields, c.Field) })
}

// Print says what happened in a line, and below it only what is news.
func (r *Receipt) Print(s *term.Screen) {
	if r.Type == timeline.Intent {
		r.printPort(s)
		return
	}
	o := r.outcome
	kind, added := string(r.Type), o.Event == o.Subject
	if o.Subject.IsCheck() {
		kind = "check"
	} else if r.Type == timeline.Failed {
		kind = "failure"
	}
	name := kind + " " + s.Paint(term.Bold, r.ID)
	switch title := layout.Clip(r.Text, layout.Short); {
	case added:
		layout.Say(s, term.Plain, "Added %s: %s", name, title)
	case o.Event == nil:
		layout.Say(s, term.Plain, "Nothing changed: %s is like that already.", name)
	case len(o.Event.Update.Changed) == 0:
		layout.Say(s, term.Plain, "Confirmed %s: %s", name, title)
	case !r.Type.IsRecord():
		layout.Say(s, term.Plain, "Retired %s: %s", name, title)
	default:
		layout.Say(s, term.Plain, "Updated %s: %s", name, title)
	}
	var f layout.Sheet
	for _, c := range r.Changes {
		if c.Field == "evidence" || c.Field == "no_evidence" || c.To == "" && slices.Contains(strings.Fields("reason blocker waits_on until"), c.Field) && r.changed("status") {
			continue
		}
		f.Add(layout.Capitalised(strings.ReplaceAll(c.Field, "_", " ")), c.String())
	}
	if added {
		f.Add("Due", r.Due) // it may have been given in other words
	}
	if r.Status == timeline.Done && (added || r.changed("evidence", "no_evidence")) {
		f.Add("Evidence", layout.Clip(r.proof(), layout.Long))
	}
	f.Add("Committed", r.Commit[:min(7, len(r.Commit))])
	if r.Readiness != nil && (added || r.changed("goal", "files", "check", "next")) {
		f.Add("Readiness", r.Readiness.String())
	}
	for _, task := range layout.First(r.Freed, 5) {
		f.Add("Now free", layout.Clip(task.Text, layout.Short)+layout.Aside(task.ID))
	}
	f.Add("Guidance", layout.Clip(r.Guidance, 500))
	f.Print(s)
}

func (r *Receipt) printPort(s *term.Screen) {
	name := "port " + s.Paint(term.Bold, r.PortID)
	if r.outcome.Event == nil {
		layout.Say(s, term.Plain, "Nothing changed: %s is like that already.", name)
		return
	}
	if link := r.outcome.Event; link.Type == timeline.Link {
		layout.Say(s, term.Plain, "%s", term.Line(link.Text))
		return
	}
	verb := map[timeline.Status]string{timeline.Done: "Finished", timeline.Dropped: "Dropped", timeline.Open: "Reopened"}[r.outcome.Event.Fields.Status]
	layout.Say(s, term.Plain, "%s %s: %s", cmp.Or(verb, "Renamed"), name, layout.Clip(r.Text, layout.Short))
}
