package project

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

const (
	defaultHits = 20
	// fewHits is the number up to which weak hits are given too, and weakCoverage what makes one weak.
	fewHits, weakCoverage = 5, 0.6
	// hitsOfOnePort is how many a port has before those of other ports come first.
	hitsOfOnePort = 4
)

// Hits is what a search found.
type Hits struct {
	// Items are best first, and Omitted counts those past the limit.
	Items   []Hit `json:"items"`
	Omitted int   `json:"omitted,omitempty"`
	// Problems are those of other projects, in a search of them all.
	Problems []Problem `json:"problems,omitempty"`

	now time.Time
}

// Hit is one record or event that a search found.
type Hit struct {
	Origin
	Item
	// PortTitle is the title of the port that holds it.
	PortTitle string `json:"port_title"`
	// Excerpt is the line of it that matches best, which may be of any field.
	Excerpt string  `json:"excerpt"`
	Score   float64 `json:"score"`
	// Partial says that it lacks some of the words.
	Partial bool `json:"partial,omitempty"`

	weak bool
}

// Search ranks everything recorded in every port by how well it matches the query.
func Search(e *engine.Engine, text string, f Filter) (*Hits, error) {
	s, err := beginSearch(e, text, f)
	if err != nil {
		return nil, err
	}
	return bestHits([]*searcher{s}, f, e.Now()), nil
}

// beginSearch ranks a project's candidates, and leaves its index open for bestHits.
func beginSearch(e *engine.Engine, text string, f Filter) (*searcher, error) {
	q, err := search.NewQuery(text)
	if err != nil {
		return nil, fault.Invalid(fault.Plain, "%v", err)
	}
	if !e.Store.Exists() {
		return nil, engine.ErrNoStore
	}
	s := &searcher{engine: e, query: q}
	if err := s.resolve(f); err != nil {
		return nil, err
	}
	s.index = search.Open(e.Store, e.Cache)
	engine.WarnOfSkipped(e, s.index.Problems())
	s.ranking = s.index.Rank(q, s.admitter())
	return s, nil
}

// candidate is a search.Candidate of one of several projects.
type candidate struct {
	*search.Candidate
	of *searcher
}

// bestHits ends the searches. It reads the ports of the best candidates among them all, and only counts the others.
func bestHits(searchers []*searcher, f Filter, now time.Time) *Hits {
	f.Limit = cmp.Or(f.Limit, defaultHits)
	var candidates []candidate
	countable := f.Tag+f.Owner+f.Goal == "" // the index cannot count by these, nor by a status
	for _, s := range searchers {
		defer s.index.Close()
		countable = countable && (f.Status == "" || s.filter.status == timeline.Open)
		for i := range s.ranking.Candidates {
			candidates = append(candidates, candidate{&s.ranking.Candidates[i], s})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.Score, a.Score) })
	candidates = spread(candidates, func(c candidate) string { return c.Port.ID })
	n := len(candidates)
	if countable {
		n = min(n, 2*min(f.Limit, n)+fewHits)
	}
	found := readCandidates(searchers, candidates[:n])
	for n < len(candidates) && len(found) < f.Limit {
		n = min(len(candidates), 4*n)
		found = readCandidates(searchers, candidates[:n])
	}
	unread := slices.DeleteFunc(candidates[n:], func(c candidate) bool { return c.Coverage < weakCoverage })
	given := spread(withoutWeak(found), func(hit Hit) string { return hit.PortID })
	given, omitted := limited(given, f)
	slices.SortStableFunc(given, bestFirst)
	return &Hits{Items: given, Omitted: omitted + len(unread), now: now}
}

func bestFirst(a, b Hit) int { return cmp.Compare(b.Score, a.Score) }

// readCandidates returns those that match and pass the filter, best first.
func readCandidates(searchers []*searcher, candidates []candidate) []Hit {
	shares, found := map[*searcher][]search.Candidate{}, make([][]Hit, len(searchers))
	for _, c := range candidates {
		shares[c.of] = append(shares[c.of], *c.Candidate)
	}
	parallel.Each(len(searchers), func(i int) {
		if share := shares[searchers[i]]; share != nil {
			found[i] = searchers[i].read(share)
		}
	})
	hits := append([]Hit{}, slices.Concat(found...)...)
	slices.SortStableFunc(hits, bestFirst)
	return hits
}

// searcher is one search under way.
type searcher struct {
	engine  *engine.Engine
	origin  Origin
	index   *search.Index
	query   search.Query
	ranking *search.Ranking
	filter  resolvedFilter
	// underGoal has the UIDs of the records under the filter's goal.
	underGoal map[string]bool
}

func (s *searcher) resolve(f Filter) (err error) {
	p := &project{engine: s.engine}
	if f.Goal != "" || f.Port != "" {
		if p, err = readRecords(s.engine, "", f.Goal); err != nil {
			return err
		}
	}
	if s.filter, err = p.resolve(f); err != nil || s.filter.goal == nil {
		return err
	}
	s.underGoal = map[string]bool{}
	for e := range p.everythingUnder(s.filter.goal) {
		s.underGoal[e.UID] = true
	}
	s.filter.goal = nil // it is of another history than the hits will be
	return nil
}

// admitter returns the part of the filter that the index can apply. An update stands for its record.
func (s *searcher) admitter() func(search.Hit) bool {
	f, onFile, updatedOnFile := s.filter, map[search.Hit]bool{}, false
	if f.File != "" {
		for _, hit := range s.index.Naming(f.File) {
			onFile[hit], updatedOnFile = true, updatedOnFile || hit.Type() == timeline.Update
		}
	}
	return func(hit search.Hit) bool {
		if hit.Type() == timeline.Update {
			return f.kind == "" || f.kind.IsRecord()
		}
		return (f.kind == "" || f.kind == hit.Type() || f.kind == checks && hit.IsCheck()) &&
			(f.Port == "" || f.Port == hit.Port.ID) &&
			(f.File == "" || onFile[hit] || updatedOnFile && hit.Type().IsRecord()) &&
			(f.Tag+f.Owner+f.Goal == "" || hit.Type().IsRecord())
	}
}

// read returns those of the candidates that match and pass the filter, newest first.
func (s *searcher) read(candidates []search.Candidate) []Hit {
	var ports []*search.Port
	for _, c := range candidates {
		ports = append(ports, c.Port)
	}
	history := s.index.Read(ports...)
	p := newProject(s.engine, history.Fold(timeline.View{}))
	var events []*timeline.Event
	for _, c := range candidates {
		e := c.In(history)
		if e != nil && e.Update != nil {
			e = history.Event(e.Update.Target)
		}
		if e != nil && (s.underGoal == nil || s.underGoal[e.UID]) {
			events = append(events, e)
		}
	}
	slices.SortFunc(events, timeline.NewestFirst)
	hits := []Hit{}
	for _, e := range p.passing(s.filter, slices.Compact(events)) {
		if m := s.ranking.Match(p.state, e); m.Score > 0 {
			body, rest := search.Texts(p.state, e)
			hits = append(hits, Hit{
				Origin: s.origin, Item: p.item(e), PortTitle: history.Port(e.PortID).Title, Excerpt: s.query.Excerpt(body + "\n" + rest),
				Score: rounded(100 * m.Score), Partial: m.Coverage < 1, weak: m.Coverage < weakCoverage,
			})
		}
	}
	return hits
}

// withoutWeak keeps only as many weak hits as it takes to have a few.
func withoutWeak(hits []Hit) []Hit {
	room := fewHits
	for _, hit := range hits {
		if !hit.weak {
			room--
		}
	}
	return slices.DeleteFunc(hits, func(hit Hit) bool {
		if hit.weak {
			room--
		}
		return hit.weak && room < 0
	})
}

// spread moves to the end all but the first few items of each port, so that one long conversation does not hide the others.
func spread[T any](items []T, portOf func(T) string) []T {
	first, rest, counts := make([]T, 0, len(items)), []T{}, map[string]int{}
	for _, item := range items {
		if counts[portOf(item)]++; counts[portOf(item)] <= hitsOfOnePort {
			first = append(first, item)
		} else {
			rest = append(rest, item)
		}
	}
	return append(first, rest...)
}

// Print gives the hits under their ports, the port of the best hit first.
func (h *Hits) Print(s *term.Screen) {
	defer printProblems(s, h.Problems)
	if len(h.Items) == 0 {
		layout.Say(s, term.Plain, "Nothing matches.")
		return
	}
	var firsts []Hit
	rows := map[string][][]term.Cell{}
	for _, hit := range h.Items {
		if rows[hit.Project+hit.PortID] == nil {
			firsts = append(firsts, hit)
		}
		rows[hit.Project+hit.PortID] = append(rows[hit.Project+hit.PortID], hit.row())
	}
	for i, hit := range firsts {
		if i > 0 {
			layout.Say(s, term.Plain, "")
		}
		layout.Say(s, term.Bold, "%s (%s, %s)", layout.Join(": ", term.Line(hit.Project), layout.Clip(hit.PortTitle, layout.Short)), hit.PortID, prose.Ago(hit.CreatedAt, h.now))
		s.Table(rows[hit.Project+hit.PortID])
	}
	if h.Omitted > 0 {
		layout.Say(s, term.Dim, "%d more: add a word or a filter.", h.Omitted)
	}
}

func (hit Hit) row() []term.Cell {
	text := hit.Excerpt
	if !strings.Contains(term.Line(hit.Text), strings.Trim(text, "…")) {
		text = layout.Clip(hit.Text, layout.Short/2) + " — " + text
	}
	var remarks []string
	if hit.Status != timeline.Open {
		remarks = append(remarks, string(hit.Status))
	}
	if hit.Shared {
		remarks = append(remarks, "shared")
	}
	if hit.Partial {
		remarks = append(remarks, "not all words")
	}
	return []term.Cell{layout.Dim(hit.ID), layout.Coloured(string(hit.Type)), {Text: text + layout.Aside(remarks...)}}
}
