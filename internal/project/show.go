package project

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/records"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Detail is all that is known of one event or record.
type Detail struct {
	Item
	Command  *timeline.Command  `json:"command,omitempty"`
	Snapshot *timeline.Snapshot `json:"snapshot,omitempty"`
	// Supersedes is the short id of the mark that this one replaced.
	Supersedes string `json:"supersedes,omitempty"`
	// Readiness is set for a task that has not ended.
	Readiness *Readiness `json:"readiness,omitempty"`
	// Parts are the records directly under a goal, and Holds the open tasks that come after a task.
	Parts []Item `json:"parts,omitempty"`
	Holds []Item `json:"holds,omitempty"`
	// History is every change to a field, oldest first.
	History []Change `json:"history,omitempty"`

	goal   []Item
	after  []Item
	origin string
	now    time.Time
}

// Show returns the event or record with that id: as it stands, or as it stood at the event from.
func Show(ctx context.Context, e *engine.Engine, id, from string) (*Detail, error) {
	p, err := readRecords(e, from, id)
	if err != nil {
		return nil, err
	}
	event, err := e.Event(p.history, id)
	if err != nil {
		return nil, err
	}
	if at := p.state.From; at != nil && event.After(at) {
		return nil, fault.New(fault.Plain, "%s was recorded after %s; leave out %s to see it", event.ID, at.ID, fault.Arg("from"))
	}
	if event.Type.IsRecord() && p.state.Record(event.UID) == nil { // a rewind left it behind
		p.plan = newPlan(p.history.Fold(timeline.View{From: p.state.From}))
	}
	d := p.detail(event)
	run := event
	if d.Check != "" && !d.isOver() {
		run = records.LatestRun(p.state, d.Check)
	}
	if run != nil && run.IsCheck() {
		current, _ := e.Code.Current(ctx) // without the code a check is unknown
		d.State = current.Judge(ctx, p.state, run).State
	}
	return d, nil
}

func (p *project) detail(e *timeline.Event) *Detail {
	d := &Detail{Item: p.item(e), Command: e.Command, Snapshot: e.Snapshot, Supersedes: timeline.ShortID(e.Supersedes), origin: layout.Origin(e), now: p.now}
	if e.Claim == timeline.UserAuthored && e.Author == "" { // the claim says it already
		d.origin = layout.SharedLabel(e)
	}
	if e.Update != nil {
		if r := p.state.Record(e.Update.Target); r != nil {
			d.History = slices.DeleteFunc(changes(r), func(c Change) bool { return c.ID != e.ID })
		}
	}
	r := p.state.Record(e.UID)
	if r == nil {
		return d
	}
	if e.Type == timeline.Task && !r.Status.Ended() {
		d.Readiness = new(p.readiness(r))
	}
	d.History, d.Parts, d.Holds = changes(r), p.items(p.under[e.UID]...), p.items(p.waiting[e.UID]...)
	d.goal = p.items(p.state.Record(r.Goal))
	for _, uid := range r.After {
		d.after = append(d.after, p.items(p.state.Record(uid))...)
	}
	return d
}

// items passes over nil, which is what a link to a forgotten record leads to.
func (p *project) items(records ...*timeline.Record) (items []Item) {
	for _, r := range records {
		if r != nil {
			items = append(items, p.item(r.Event))
		}
	}
	return items
}

// Print gives every field in full, then the records that it is linked with and its history.
func (d *Detail) Print(s *term.Screen) {
	name := s.Paint(term.Bold, layout.Clip(string(d.Type), 20)+" "+d.ID)
	layout.Say(s, term.Plain, "%s", layout.Join("  ", name, s.Paint(term.ColourOf(string(d.Status)), layout.Clip(string(d.Status), 20))))
	var f layout.Sheet
	if d.Forgotten {
		f.Add("Text", "(forgotten)")
	} else if d.Command == nil || d.Command.Line != d.Text {
		f.Add("Text", d.Text)
	}
	d.describe(&f)
	d.describeRun(&f)
	f.Add("Recorded", prose.Ago(d.CreatedAt, d.now)+layout.Aside(layout.Clip(string(d.Claim), 20), d.origin))
	f.Add("In", d.PortID+", "+d.EventID)
	f.Print(s)
	if d.Parts != nil {
		layout.Heading(s, "Under it")
		printItems(s, d.Parts)
	}
	if d.History != nil {
		layout.Heading(s, "History")
		printChanges(s, d.History, d.now)
	}
}

func (d *Detail) describe(f *layout.Sheet) {
	linked := func(items []Item) string {
		var lines []string
		for _, item := range items {
			lines = append(lines, item.title()+layout.Aside(item.ID, string(item.Status)))
		}
		return strings.Join(lines, "\n")
	}
	d.describeTexts(f)
	if d.Progress != nil && d.Progress.Total > 0 {
		f.Add("Progress", fmt.Sprintf("%s (%d%%)", d.Progress, 100*d.Progress.Done/d.Progress.Total))
	}
	f.Add("Goal", cmp.Or(linked(d.goal), d.Goal))
	f.Add("After", cmp.Or(linked(d.after), d.Value("after")))
	if !d.isOver() {
		f.Add("Holds up", linked(d.Holds))
	}
	f.Add("Files", d.Value("files"))
	if d.Check != "" && !d.isOver() {
		f.Add("Check", d.Check+layout.Aside(cmp.Or(string(d.State), "not run yet")))
	} else {
		f.Add("Check", d.Check)
	}
	if d.Status == timeline.Done {
		f.Add("Evidence", d.proof())
	}
	f.Add("Tags", d.Value("tags"))
	f.Add("Confidence", d.Value("confidence"))
	if d.Overdue {
		f.AddIn(term.Red, "Due", d.Due+" (overdue)")
	} else {
		f.Add("Due", d.Due)
	}
	if d.Readiness != nil {
		f.Add("Readiness", d.Readiness.String())
	}
	f.Add("Supersedes", d.Supersedes)
	f.Add("Replaced by", d.SupersededBy)
}

// describeTexts adds every field that is shown just as it is, labelled after its JSON key.
func (d *Detail) describeTexts(f *layout.Sheet) {
	shownOtherwise := strings.Fields("text files status goal after check tags confidence due evidence no_evidence")
	for member := range reflect.TypeFor[timeline.Fields]().Fields() {
		if key, _, _ := strings.Cut(member.Tag.Get("json"), ","); !slices.Contains(shownOtherwise, key) {
			f.Add(layout.Capitalised(strings.ReplaceAll(key, "_", " ")), d.Value(key))
		}
	}
}

// proof says what shows that a task is done.
func (i Item) proof() string {
	if i.NoEvidence != "" {
		return "none, only claimed: " + i.NoEvidence
	}
	return i.Evidence
}

func (d *Detail) describeRun(f *layout.Sheet) {
	c := d.Command
	if c == nil {
		if d.Check == "" {
			f.Add("State", string(d.State))
		}
		return
	}
	exit := ""
	if c.ExitCode != nil {
		exit = fmt.Sprintf("exit %d", *c.ExitCode)
	}
	f.Add("Command", c.Line)
	f.Add("Folder", c.Dir)
	f.Add("Outcome", string(c.Outcome)+layout.Aside(exit))
	f.Add("State", string(d.State))
	f.Add("Output", c.Output)
}
