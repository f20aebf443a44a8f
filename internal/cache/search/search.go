// Package search ranks recorded events by how well they match a query.
//
// Make a [Query], and give it to [Scan] with the events to look through, or to
// [Indexed] to look through a whole store without reading it.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Results are the best matches, best first: those with the most terms, and of those the highest scores.
type Results struct {
	Matches []Match
	// Whole counts the events that have every term, and All those that have any but a filler.
	Whole, All int
}

// Match is how one event answers a query.
type Match struct {
	Event *timeline.Event
	// Score is BM25, weighted by how deliberate the event was and whether it still stands.
	Score float64
	// Partial says that it lacks some of the terms.
	Partial bool

	// strengths has an entry for each term, 0 if it is absent.
	strengths []float64
	found     int
}

// Scan ranks those events. The state says how the records among them stand, and which marks were retired.
func Scan(q Query, state *timeline.State, events []*timeline.Event) Results {
	r := newRanking(q, state)
	for _, e := range events {
		r.add(e)
	}
	return r.results(func(a, b *timeline.Event) bool { return a.After(b) })
}

// ranking gathers matches, whose scores depend on how rare each term turns out to be.
type ranking struct {
	Results
	query Query
	state *timeline.State
	// events counts those looked through, and holders those that have each term.
	events  int
	holders []int
}

func newRanking(q Query, state *timeline.State) *ranking {
	return &ranking{query: q, state: state, holders: make([]int, len(q.terms))}
}

// add looks through an event.
func (r *ranking) add(e *timeline.Event) {
	m := r.match(e)
	r.events++
	for i, strength := range m.strengths {
		if strength > 0 {
			r.holders[i]++
		}
	}
	if r.count(m.strengths) {
		r.Matches = append(r.Matches, m)
	}
}

// count adds to the totals if the strengths are those of a match, and reports whether they are.
func (r *ranking) count(strengths []float64) bool {
	whole := !slices.Contains(strengths, 0)
	if whole {
		r.Whole++
	} else if !r.query.tells(strengths) {
		return false
	}
	r.All++
	return true
}

// match gives a Score that still lacks the rarity of the terms.
func (r *ranking) match(e *timeline.Event) Match {
	const phraseBonus = 1.5
	body, rest := Texts(r.state, e)
	body, rest = prose.Fold(body), prose.Fold(rest)
	m := Match{Event: e, Score: weight(r.state, e), strengths: make([]float64, len(r.query.terms))}
	for i, t := range r.query.terms {
		m.strengths[i] = saturated(t.strengthIn(body), t.strengthIn(rest), t.text == e.ID, len(body))
		if m.strengths[i] > 0 {
			m.found++
		}
	}
	m.Partial = m.found < len(r.query.terms)
	if len(r.query.terms) > 1 && strings.Contains(body, r.query.phrase) {
		m.Score *= phraseBonus
	}
	return m
}

// saturated is BM25's measure of a term in an event, from its strengths in the
// body and in the rest, or from its being the event's id.
func saturated(inBody, inRest float64, isID bool, bodyLength int) float64 {
	const typicalLength, saturation, asID = 80.0, 1.2, 10
	strength := min(inBody, enough) + 0.5*min(inRest, enough)
	if isID && bodyLength > 0 {
		strength = asID
	}
	return strength / (strength + saturation*(0.25+0.75*float64(bodyLength)/typicalLength))
}

// rarities returns what each term is worth, once all events have been counted.
func (r *ranking) rarities() []float64 {
	rarities := make([]float64, len(r.holders))
	for i, holders := range r.holders {
		rarities[i] = math.Log(2 + float64(r.events-holders)/(float64(holders)+0.5))
	}
	return rarities
}

func relevance(strengths, rarities []float64) (sum float64) {
	for i, strength := range strengths {
		sum += strength * rarities[i]
	}
	return sum
}

// results scores the matches and sorts them, the newer first of two that are as good.
func (r *ranking) results(newer func(a, b *timeline.Event) bool) Results {
	rarities := r.rarities()
	for i := range r.Matches {
		r.Matches[i].Score *= relevance(r.Matches[i].strengths, rarities)
	}
	slices.SortFunc(r.Matches, func(a, b Match) int {
		if order := cmp.Or(b.found-a.found, cmp.Compare(b.Score, a.Score)); order != 0 {
			return order
		}
		if newer(a.Event, b.Event) {
			return -1
		}
		return 1
	})
	return r.Results
}
