package project

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/records"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Filter narrows a list or a search. An empty part lets everything through, and
// letter case does not matter.
type Filter struct {
	// Type is that of a record or an event, singular or plural, or "check".
	Type string
	// Status "open" is anything that is not done, dropped or superseded.
	Status     string
	Tag, Owner string
	// Goal is the id of a goal; what is under its parts is under it too.
	Goal string
	// File is a path, or a folder that holds one.
	File string
	// Port keeps what was first recorded in that port.
	Port string
	// From rewinds a list to this event.
	From string
	// Limit is the most items to give.
	Limit int
	// All prints what is over however much of it there is, and lists the notes ports.
	All bool
}

var errNegativeLimit = fault.Invalid(fault.Plain, "%s cannot be negative", fault.Arg("limit"))

// checks stands for the runs and claims of checks, which are of several types.
const checks timeline.Type = "check"

// typeNamed reads a type as a filter names it.
func typeNamed(name string) (timeline.Type, error) {
	singular := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s")
	t := timeline.Type(singular)
	if other, ok := map[string]timeline.Type{"failure": timeline.Failed, "note": timeline.Mark, "replie": timeline.Reply, "progres": timeline.Progress, "summarie": timeline.Summary, "record": ""}[singular]; ok {
		t = other
	}
	others := []timeline.Type{
		"", checks, timeline.Intent, timeline.Change, timeline.Prompt, timeline.Reply, timeline.Ran, timeline.Edit, timeline.Plan, timeline.Stopped,
		timeline.Progress, timeline.Proposal, timeline.Summary, timeline.Withdrawal, timeline.Undo,
	}
	if !t.IsRecord() && !t.IsMark() && !slices.Contains(others, t) {
		names := strings.Fields("goals tasks rules risks questions maps decisions failures notes checks prompts replies commands")
		return "", fault.Invalid(fault.Plain, "%.40q is not a type%s\nThe types are: %s", name, prose.Suggest(name, names), strings.Join(names, ", "))
	}
	return t, nil
}

// resolvedFilter is a Filter with its names looked up.
type resolvedFilter struct {
	Filter
	kind   timeline.Type
	status timeline.Status
	goal   *timeline.Record
}

func (p *project) resolve(f Filter) (s resolvedFilter, err error) {
	s.Filter = f
	if f.Limit < 0 {
		return s, errNegativeLimit
	}
	if s.kind, err = typeNamed(f.Type); err != nil {
		return s, err
	}
	if strings.EqualFold(f.Status, string(superseded)) {
		s.status = superseded
	} else if f.Status != "" {
		if s.status, err = records.ParseStatus(f.Status); err != nil {
			return s, err
		}
	}
	if f.Goal != "" {
		event, err := p.engine.Event(p.history, f.Goal)
		if err != nil {
			return s, err
		}
		if s.goal = p.state.Record(event.UID); s.goal == nil || event.Type != timeline.Goal {
			return s, fault.New(fault.WrongRecord, "%s is not a goal", event.ID).About("", "goal")
		}
	}
	if f.File != "" {
		paths, err := p.engine.Paths([]string{f.File})
		if err != nil {
			return s, err
		}
		s.File = paths[0]
	}
	if f.Port != "" {
		named, err := p.engine.Port(p.history, f.Port)
		if err != nil {
			return s, err
		}
		s.Port = named.ID
	}
	return s, nil
}

// passing returns the events that the filter lets through.
func (p *project) passing(s resolvedFilter, events []*timeline.Event) (passed []*timeline.Event) {
	var under map[*timeline.Event]bool
	if s.goal != nil {
		under = p.everythingUnder(s.goal)
	}
	narrow := s.Status+s.Tag+s.Owner+s.File != ""
	for _, e := range events {
		switch {
		case e.Forgotten, p.state.Withdrawn(e), s.Port != "" && e.PortID != s.Port, s.goal != nil && !under[e]:
		case s.kind != "" && s.kind != e.Type && (s.kind != checks || !e.IsCheck()):
		case !narrow || s.admits(p.item(e)):
			passed = append(passed, e)
		}
	}
	return passed
}

func (s resolvedFilter) admits(item Item) bool {
	return (s.Status == "" || s.status == item.Status || s.status == timeline.Open && !item.isOver()) &&
		(s.Owner == "" || strings.EqualFold(s.Owner, item.Owner)) &&
		(s.Tag == "" || slices.ContainsFunc(item.Tags, func(tag string) bool { return strings.EqualFold(tag, s.Tag) })) &&
		(s.File == "" || overlap(item.Files, s.File))
}

func (p *plan) everythingUnder(goal *timeline.Record) map[*timeline.Event]bool {
	found := map[*timeline.Event]bool{}
	for queue := []*timeline.Record{goal}; len(queue) > 0; queue = queue[1:] {
		for _, r := range p.under[queue[0].Event.UID] {
			if !found[r.Event] {
				found[r.Event], queue = true, append(queue, r)
			}
		}
	}
	return found
}

// limited cuts a list to the filter's limit, and counts what it cut.
func limited[T any](items []T, f Filter) (kept []T, omitted int) {
	if f.Limit == 0 {
		return items, 0
	}
	return layout.First(items, f.Limit), max(0, len(items)-f.Limit)
}

func printOmitted(s *term.Screen, omitted int) {
	if omitted > 0 {
		layout.Say(s, term.Dim, "%d more past the limit.", omitted)
	}
}
