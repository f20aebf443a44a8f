package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Ranking is the events that may answer a query.
type Ranking struct {
	// Candidates are best first, as far as the index can tell.
	Candidates []Candidate

	query    Query
	rarities []float64
}

// Candidate is an event that has not been read.
type Candidate struct {
	Hit
	Match
}

// Match is how well an event answers a query.
type Match struct {
	// Score weighs the terms by their rarity, and the event by how deliberate it was and whether it still stands.
	Score float64
	// Coverage is the share of the query that the event has, by rarity, so lacking a common word costs little.
	Coverage float64
}

// Rank orders the events that have any of the query's terms, and that admits lets through.
func (x *Index) Rank(q Query, admits func(Hit) bool) *Ranking {
	r, total := &Ranking{query: q}, 0
	for _, p := range x.Ports {
		total += p.Events
	}
	strengths := map[Hit][]float64{}
	for i, term := range q.terms {
		holders := 0
		note := func(hits []Hit, strength float64) {
			for _, hit := range hits {
				found := strengths[hit]
				if found == nil {
					found = make([]float64, len(q.terms))
					strengths[hit] = found
				}
				if found[i] == 0 {
					found[i], holders = strength, holders+1
				}
			}
		}
		if note(x.Find(term), 1); takesPrefix(term) {
			note(x.findLonger(term), asPrefix)
		}
		rarity := Rarity(holders, total)
		r.rarities = append(r.rarities, rarity*rarity)
	}
	r.Candidates = make([]Candidate, 0, len(strengths))
	for hit, found := range strengths {
		if admits(hit) {
			r.Candidates = append(r.Candidates, Candidate{hit, r.match(found, hit.key)})
		}
	}
	slices.SortFunc(r.Candidates, func(a, b Candidate) int {
		if order := cmp.Compare(b.Score, a.Score); order != 0 {
			return order
		}
		return Newer(a.Hit, b.Hit)
	})
	return r
}

// Match judges an event that has been read. The state says how a record stands, and which marks were retired.
func (r *Ranking) Match(state *timeline.State, e *timeline.Event) Match {
	const asPhrase, asID, whenRetired, inRest = 1.5, 10, 0.3, 0.5
	body, rest := Texts(state, e)
	strengths := r.query.strengths(body)
	for i, strength := range r.query.strengths(rest) {
		if strengths[i] += inRest * strength; r.query.terms[i] == idTerm(e.UID) && body != "" {
			strengths[i] = asID
		}
	}
	m := r.match(strengths, keyOf(e, 0))
	if len(r.query.terms) > 1 && strings.Contains(prose.Fold(body), r.query.phrase) {
		m.Score *= asPhrase
	}
	if record := state.Record(e.UID); state.RetiredBy(e) != nil || record != nil && record.Status == timeline.Dropped {
		m.Score *= whenRetired
	}
	return m
}

// match follows BM25, but a long message loses less by its length: findings are mostly in those.
func (r *Ranking) match(strengths []float64, k key) (m Match) {
	const typicalSize = 200
	var found, all float64
	for i, strength := range strengths {
		if all += r.rarities[i]; strength > 0 {
			found += r.rarities[i]
			m.Score += r.rarities[i] * strength / (strength + 0.6 + 0.6*math.Sqrt(float64(k.Size())/typicalSize))
		}
	}
	m.Coverage = found / all
	m.Score *= m.Coverage * k.weight()
	return m
}

func (k key) weight() float64 {
	switch t := k.Type(); {
	case k.HasCommand() || t == timeline.Edit || t == timeline.Summary:
		return 0.5
	case t == timeline.Reply || t == timeline.Progress:
		return 0.8
	case t.IsRecord() || t == timeline.Update || t == timeline.Decision || t == timeline.Failed:
		return 1.25
	}
	return 1
}
