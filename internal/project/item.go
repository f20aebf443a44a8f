package project

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// superseded is the status of a mark that a later one replaced.
const superseded timeline.Status = "superseded"

// Item is a record as it stands, or any other event. Its Goal and After hold
// short ids. An event that is not a record has a Status only once it is retired.
type Item struct {
	ID      string        `json:"id"`
	PortID  string        `json:"port_id"`
	EventID string        `json:"event_id"`
	Type    timeline.Type `json:"type"`
	timeline.Fields
	Claim     timeline.Claim `json:"claim"`
	Author    string         `json:"author,omitempty"`
	Shared    bool           `json:"shared,omitempty"`
	Forgotten bool           `json:"forgotten,omitempty"`
	CreatedAt time.Time      `json:"created_at"`
	UpdatedAt time.Time      `json:"updated_at,omitzero"`

	// Progress is set for a goal.
	Progress *Progress `json:"progress,omitempty"`
	// Unfinished are those of After that have not ended.
	Unfinished   []string `json:"unfinished,omitempty"`
	Overdue      bool     `json:"overdue,omitempty"`
	SupersededBy string   `json:"superseded_by,omitempty"`
	// State is that of a check, or of a task's check, where the code was looked at.
	State capsule.CheckState `json:"state,omitempty"`
}

func (p *project) item(e *timeline.Event) Item {
	item := Item{
		ID: e.ID, PortID: e.PortID, EventID: e.EventID, Type: e.Type, Fields: timeline.Fields{Text: e.Text, Why: e.Why, Files: e.Files},
		Claim: e.Claim, Author: e.Author, Shared: e.Shared, Forgotten: e.Forgotten, CreatedAt: e.CreatedAt,
	}
	if by := p.state.RetiredBy(e); by != nil && by.Update == nil {
		item.Status, item.SupersededBy, item.UpdatedAt = superseded, by.ID, by.CreatedAt
	} else if by != nil {
		item.Status, item.Reason, item.UpdatedAt = by.Fields.Status, by.Fields.Reason, by.CreatedAt
	}
	if opened := p.state.PortOf(e); e.Type == timeline.Intent && opened != nil {
		item.Text, item.Claim = opened.Title, opened.TitleClaim()
		if opened.Done {
			item.Status = engine.WorkStatus(opened)
		}
	}
	r := p.state.Record(e.UID)
	if r == nil {
		return item
	}
	item.Fields, item.UpdatedAt = withShortIDs(r.Fields), r.Last().CreatedAt
	if e.Type == timeline.Goal {
		item.Progress = new(p.progressOf(r))
	}
	if !r.Status.Ended() {
		days, dated := DaysLeft(r, p.now)
		item.Unfinished, item.Overdue = ids(p.unfinished(r)), dated && days < 0
	}
	return item
}

func withShortIDs(f timeline.Fields) timeline.Fields {
	after := f.After
	f.Goal, f.After = timeline.ShortID(f.Goal), nil
	for _, uid := range after {
		f.After = append(f.After, timeline.ShortID(uid))
	}
	return f
}

// DaysLeft counts the days until a record is due, which are negative once it is overdue.
func DaysLeft(r *timeline.Record, now time.Time) (days int, dated bool) {
	if r.Due == "" {
		return 0, false
	}
	due, err := time.Parse(time.DateOnly, r.Due)
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	return int(due.Sub(today).Hours() / 24), err == nil
}

// isOver reports whether the item was finished, dropped or superseded.
func (i Item) isOver() bool { return i.Status.Ended() || i.Status == superseded }

// title is the item's text, short enough for a row.
func (i Item) title() string {
	if i.Forgotten {
		return "(forgotten)"
	}
	return layout.Clip(i.Text, layout.Long)
}

// Remarks are what a row says of an item besides its text.
func (i Item) Remarks() string {
	var parts []string
	remark := func(is bool, format string, args ...any) {
		if is {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	remark(i.Type != timeline.Task && i.Status != "" && i.Status != timeline.Open && i.Answer == "", "%s", layout.Join(" by ", layout.Clip(string(i.Status), 20), i.SupersededBy))
	if i.Progress != nil {
		remark(i.Progress.Total > 0, "%s", i.Progress)
	}
	remark(i.Reason != "" && i.Status != timeline.Todo && i.Status != timeline.InProgress, "%s", layout.Clip(i.Reason, layout.Short))
	remark(i.Answer != "", "answer: %s", layout.Clip(i.Answer, layout.Short))
	remark(i.Status == timeline.Done && i.NoEvidence != "", "only claimed")
	if !i.isOver() {
		remark(i.Mitigation != "", "mitigation: %s", layout.Clip(i.Mitigation, layout.Short))
		remark(i.Unfinished != nil, "after %s", prose.List(i.Unfinished, 3))
		remark(i.Overdue, "overdue since %s", i.Due)
		remark(i.Due != "" && !i.Overdue, "due %s", layout.Clip(i.Due, layout.Short))
		remark(i.Owner != "", "@%s", layout.Clip(i.Owner, layout.Short))
		remark(i.Tags != nil, "%s", layout.Clip("#"+strings.Join(i.Tags, " #"), layout.Short))
	}
	remark(i.Shared, "shared")
	return strings.Join(parts, "; ")
}

// line is the item's title and remarks.
func (i Item) line() string { return i.title() + layout.Aside(i.Remarks()) }

// label is the word that best says what an item is at a glance: a task's status, a check's state, or else the type.
func (i Item) label() term.Cell {
	if i.Type == timeline.Task {
		return layout.Coloured(cmp.Or(string(i.Status), string(i.Type)))
	}
	return layout.Coloured(cmp.Or(string(i.State), string(i.Type)))
}

func (p Progress) String() string { return fmt.Sprintf("%d/%d done", p.Done, p.Total) }

// printItems prints a row for each item.
func printItems(s *term.Screen, items []Item) {
	var rows [][]term.Cell
	for _, item := range items {
		rows = append(rows, itemRow(item, ""))
	}
	s.Table(rows)
}

func itemRow(item Item, prefix string) []term.Cell {
	text := term.Cell{Text: prefix + item.line()}
	if item.isOver() {
		text.Colour = term.Dim
	}
	return []term.Cell{layout.Dim(item.ID), item.label(), text}
}
