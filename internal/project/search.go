package project

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

const (
	defaultHits = 20
	// fewHits is the number up to which hits with only some of the words are given too.
	fewHits = 5
)

// Hits is what a search found.
type Hits struct {
	// Items are best first, and Omitted counts those past the limit.
	Items   []Hit `json:"items"`
	Omitted int   `json:"omitted,omitempty"`

	now time.Time
}

// Hit is one record or event that a search found.
type Hit struct {
	Item
	// Excerpt is the line of it that matches best, which may be of any field.
	Excerpt string  `json:"excerpt"`
	Score   float64 `json:"score"`
	// Partial says that it lacks some of the words.
	Partial bool `json:"partial,omitempty"`
}

// Search ranks everything recorded in every port by how well it matches the query.
func Search(_ context.Context, e *engine.Engine, text string, f Filter) (*Hits, error) {
	q, err := search.NewQuery(text)
	if err != nil {
		return nil, fault.Invalid(fault.Plain, "%v", err)
	}
	find := searchIndexed
	if f.Status+f.Tag+f.Owner+f.Goal+f.File+f.Port != "" { // the index knows only an event's type
		find = searchEverything
	}
	f.Limit = cmp.Or(f.Limit, defaultHits)
	p, found, err := find(e, q, f)
	if err != nil {
		return nil, err
	}
	total := min(found.All, max(found.Whole, fewHits))
	hits := &Hits{Items: []Hit{}, Omitted: max(0, total-f.Limit), now: p.now}
	for _, m := range layout.First(found.Matches, total-hits.Omitted) {
		body, rest := search.Texts(p.state, m.Event)
		hits.Items = append(hits.Items, Hit{Item: p.item(m.Event), Excerpt: q.Excerpt(body + "\n" + rest), Score: rounded(m.Score), Partial: m.Partial})
	}
	return hits, nil
}

func searchEverything(e *engine.Engine, q search.Query, f Filter) (*project, search.Results, error) {
	p, err := readAll(e)
	if err != nil {
		return nil, search.Results{}, err
	}
	s, err := p.resolve(f)
	if err != nil {
		return nil, search.Results{}, err
	}
	return p, search.Scan(q, p.state, p.passing(s, p.history.Events())), nil
}

func searchIndexed(e *engine.Engine, q search.Query, f Filter) (*project, search.Results, error) {
	x, err := e.Index()
	if err != nil {
		return nil, search.Results{}, err
	}
	s, err := (&project{}).resolve(f) // a type and a limit need no record
	if err != nil {
		return nil, search.Results{}, err
	}
	admits := func(c search.Class) bool { return s.kind == "" || s.kind == c.Type || s.kind == checks && c.IsCheck }
	found, err := search.Indexed(e.Store(), x, search.Request{Query: q, Wanted: f.Limit, Admits: admits})
	if err != nil {
		return nil, search.Results{}, err
	}
	return newProject(e, found.History, found.State), found.Results, nil
}

// Print gives a row to each hit.
func (h *Hits) Print(s *term.Screen) {
	if len(h.Items) == 0 {
		layout.Say(s, term.Plain, "Nothing matches.")
		return
	}
	var whole, partial [][]term.Cell
	for _, hit := range h.Items {
		text := hit.Excerpt
		if !strings.Contains(term.Line(hit.Text), strings.Trim(text, "…")) {
			text = layout.Clip(hit.Text, layout.Short/2) + " — " + text
		}
		status := string(hit.Status)
		if hit.Status == timeline.Open {
			status = ""
		}
		if hit.Shared {
			status = layout.Join(", ", status, "shared")
		}
		row := []term.Cell{layout.Dim(hit.ID), layout.Dim(prose.Ago(hit.CreatedAt, h.now)), layout.Coloured(string(hit.Type)), {Text: text + layout.Aside(status)}}
		if hit.Partial {
			partial = append(partial, row)
		} else {
			whole = append(whole, row)
		}
	}
	s.Table(whole)
	if partial != nil {
		layout.Say(s, term.Dim, "With only some of the words:")
		s.Table(partial)
	}
	if h.Omitted > 0 {
		layout.Say(s, term.Dim, "%d more: add a word or a filter.", h.Omitted)
	}
}
