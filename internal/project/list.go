package project

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Listing is the records, or the events of one type, that a filter lets through.
type Listing struct {
	// Items are newest first, and Omitted counts those past the limit.
	Items   []Item `json:"items"`
	Omitted int    `json:"omitted,omitempty"`
	// Offers come only with the plain list of rules.
	Offers []Offer `json:"offers,omitempty"`

	filter  resolvedFilter
	wording fault.Wording
}

// List returns the records, or with a type that is no record's the events of that type.
func List(ctx context.Context, e *engine.Engine, f Filter) (*Listing, error) {
	p, err := readListable(e, f)
	if err != nil {
		return nil, err
	}
	s, err := p.resolve(f)
	if err != nil {
		return nil, err
	}
	events := p.passing(s, p.listable(s.kind))
	var current *evidence.Version
	if s.kind == checks && len(events) > 0 {
		current, _ = e.Code.Current(ctx) // without the code a check is unknown
		events = slices.DeleteFunc(events, func(run *timeline.Event) bool { return current.IsObsolete(ctx, p.state, run, e.Now()) })
	}
	slices.Reverse(events)
	events, omitted := limited(events, f)
	listing := &Listing{Items: make([]Item, 0, len(events)), Omitted: omitted, filter: s, wording: e.Wording}
	for _, event := range events {
		item := p.item(event)
		if current != nil {
			check := current.Judge(ctx, p.state, event)
			item.State, item.Text = check.State, check.Command // and not the whole shell line
		}
		listing.Items = append(listing.Items, item)
	}
	if s.kind == timeline.Rule && f.Tag+f.Owner+f.Goal+f.File+f.Port+f.From == "" && (f.Status == "" || s.status == timeline.Open) {
		listing.Offers = p.offers()
	}
	return listing, nil
}

func readListable(e *engine.Engine, f Filter) (*project, error) {
	switch kind, _ := typeNamed(f.Type); { // resolve refuses a wrong one
	case kind == "" || kind.IsRecord():
		return readRecords(e, f.From, f.Goal)
	case kind == timeline.Decision || kind == timeline.Failed:
		return read(e, engine.Place{From: f.From}, engine.Scope{Parts: timeline.Marks})
	case kind == checks:
		return read(e, engine.Place{From: f.From}, engine.Scope{Parts: timeline.Checks})
	}
	return read(e, engine.Place{From: f.From}, engine.Everything)
}

// listable returns the events to choose from, oldest first.
func (p *project) listable(kind timeline.Type) (events []*timeline.Event) {
	switch {
	case kind == checks:
		return p.recordedChecks()
	case kind == "" || kind.IsRecord():
		for _, r := range p.state.Records {
			events = append(events, r.Event)
		}
		return events
	}
	return slices.DeleteFunc(slices.Clone(p.history.Events()), func(e *timeline.Event) bool {
		return p.state.From != nil && e.After(p.state.From) || kind == timeline.Failed && e.IsCheck()
	})
}

// recordedChecks returns the checks that a capsule shows, and the latest run of
// every other one that has not been retired, oldest first.
func (p *project) recordedChecks() []*timeline.Event {
	type identity struct{ line, dir, variant string }
	identify := func(e *timeline.Event) identity {
		if e.Command == nil {
			return identity{line: e.Text}
		}
		return identity{e.Command.Line, e.Command.Dir, e.Command.Variant}
	}
	runs, seen := slices.Clone(p.state.Checks), map[identity]bool{}
	for _, run := range runs {
		seen[identify(run)] = true
	}
	for _, e := range slices.Backward(p.history.Events()) {
		if !e.IsCheck() || e.Forgotten || seen[identify(e)] || p.state.From != nil && e.After(p.state.From) {
			continue
		}
		seen[identify(e)] = true
		if p.state.RetiredBy(e) == nil {
			runs = append(runs, e)
		}
	}
	slices.SortFunc(runs, func(a, b *timeline.Event) int { return timeline.NewestFirst(b, a) })
	return runs
}

// Print groups the items by type, with goals as a tree and what needs attention first.
func (l *Listing) Print(s *term.Screen) {
	defer printOffers(s, l.Offers)
	if len(l.Items) == 0 {
		layout.Say(s, term.Plain, "%s", l.whyEmpty())
		return
	}
	items, hidden := l.worthPrinting()
	types := []timeline.Type{timeline.Goal, timeline.Task, timeline.Rule, timeline.Risk, timeline.Question, timeline.Map}
	statuses := []timeline.Status{timeline.InProgress, timeline.Blocked, timeline.Todo, timeline.Open, "", timeline.Deferred, timeline.Done, timeline.Dropped, superseded}
	slices.Reverse(items) // a plan reads in the order it was written
	slices.SortStableFunc(items, func(a, b *Item) int {
		if a.Type == timeline.Goal && b.Type == timeline.Goal {
			return 0
		}
		return cmp.Or(slices.Index(types, a.Type)-slices.Index(types, b.Type), slices.Index(statuses, a.Status)-slices.Index(statuses, b.Status))
	})
	goals := slices.DeleteFunc(slices.Clone(items), func(item *Item) bool { return item.Type != timeline.Goal })
	rows := goalTree(goals)
	for i, item := range items {
		if item.Type == timeline.Goal {
			continue
		}
		if i > 0 && item.Type != items[i-1].Type && l.filter.kind == "" {
			rows = append(rows, nil)
		}
		rows = append(rows, itemRow(*item, ""))
	}
	s.Table(rows)
	if hidden > 0 {
		layout.Say(s, term.Dim, "%d more that ended earlier: add %s.", hidden, l.wording.Arg("all"))
	}
	printOmitted(s, l.Omitted)
}

// worthPrinting leaves out all but the last few items that are over, unless they were asked for.
func (l *Listing) worthPrinting() (items []*Item, hidden int) {
	const mostOver = 5
	var over []*Item
	for i := range l.Items {
		items = append(items, &l.Items[i])
		if l.Items[i].isOver() {
			over = append(over, &l.Items[i])
		}
	}
	if l.filter.All || l.filter.Status != "" || len(over) <= mostOver {
		return items, 0
	}
	slices.SortStableFunc(over, func(a, b *Item) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return slices.DeleteFunc(items, func(item *Item) bool { return item.isOver() && !slices.Contains(over[:mostOver], item) }), len(over) - mostOver
}

// goalTree puts each goal under the one it is part of.
func goalTree(goals []*Item) (rows [][]term.Cell) {
	listed, parts := map[string]bool{}, map[string][]*Item{}
	for _, goal := range goals {
		listed[goal.ID], parts[goal.Goal] = true, append(parts[goal.Goal], goal)
	}
	const deepest = 10
	placed := map[string]bool{}
	var place func(goal *Item, depth int)
	place = func(goal *Item, depth int) {
		if placed[goal.ID] {
			return
		}
		placed[goal.ID] = true
		rows = append(rows, itemRow(*goal, strings.Repeat("  ", min(depth, deepest))))
		for _, part := range parts[goal.ID] {
			place(part, depth+1)
		}
	}
	for _, goal := range goals {
		if !listed[goal.Goal] {
			place(goal, 0)
		}
	}
	for _, goal := range goals { // those of a cycle, which has no top
		place(goal, 0)
	}
	return rows
}

func (l *Listing) whyEmpty() string {
	switch f := l.filter; {
	case f.Status+f.Tag+f.Owner+f.Goal+f.File+f.Port+f.From != "":
		return "Nothing matches."
	case f.kind == "":
		return "There are no records yet. Add one with: " + l.wording.Command(`add goal|task|rule|risk|question|map "text"`)
	case f.kind.IsRecord():
		return "There are no " + string(f.kind) + "s yet. Add one with: " + l.wording.Command(`add %s "text"`, f.kind)
	case f.kind == timeline.Decision || f.kind == timeline.Failed:
		return "None has been marked yet. To find what was only said: " + l.wording.Command("search WORDS")
	}
	return "There are none yet."
}
