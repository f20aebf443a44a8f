package project

import (
	"cmp"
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
func Report(e *engine.Engine, o *records.Outcome) (*Receipt, error) {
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
	kind, id := string(r.Type), r.ID
	switch {
	case r.Type == timeline.Intent:
		kind, id = "port", r.PortID
	case r.outcome.Subject.IsCheck():
		kind = "check"
	case r.Type == timeline.Failed:
		kind = "failure"
	}
	switch name, event := kind+" "+s.Paint(term.Bold, id), r.outcome.Event; {
	case event == nil:
		layout.Say(s, term.Plain, "Nothing changed: %s is like that already.", name)
	case event.Type == timeline.Link:
		layout.Say(s, term.Plain, "%s", term.Line(event.Text))
	default:
		layout.Say(s, term.Plain, "%s %s: %s", r.verb(), name, layout.Clip(r.Text, layout.Short))
	}
	if r.Type != timeline.Intent {
		r.printNews(s)
	}
}

// verb says what the outcome's event did.
func (r *Receipt) verb() string {
	switch event := r.outcome.Event; {
	case r.Type == timeline.Intent:
		verbs := map[timeline.Status]string{timeline.Done: "Finished", timeline.Dropped: "Dropped", timeline.Open: "Reopened"}
		return cmp.Or(verbs[event.Fields.Status], "Renamed")
	case event == r.outcome.Subject:
		return "Added"
	case len(event.Update.Changed) == 0:
		return "Confirmed"
	case !r.Type.IsRecord():
		return "Retired"
	}
	return "Updated"
}

func (r *Receipt) printNews(s *term.Screen) {
	added := r.outcome.Event == r.outcome.Subject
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
