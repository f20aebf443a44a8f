package search

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

const (
	maxQuery = 1000
	maxTerms = 32
	// An excerpt has at most excerptSize bytes, of which about leadIn come before the match.
	excerptSize = 200
	leadIn      = 40
	// asPrefix is the worth of a word that only begins with a term.
	asPrefix = 0.5
)

// Query is what a search looks for.
type Query struct {
	// phrase is its text, folded, and terms its keywords, or its common words if it has no others.
	phrase string
	terms  []string
}

// NewQuery fails only for a text that is empty or too long.
func NewQuery(text string) (q Query, err error) {
	if len(text) > maxQuery {
		return q, fmt.Errorf("a query can have at most %d bytes; search for its rarest words", maxQuery)
	}
	if q.phrase = strings.Join(strings.Fields(prose.Fold(text)), " "); q.phrase == "" {
		return q, errors.New("the query is empty")
	}
	if q.terms = Keywords(text); q.terms == nil {
		q.terms = distinct(slices.Collect(Terms(text)))
	}
	q.phrase, q.terms = strings.Trim(q.phrase, "\"'`"), q.terms[:min(len(q.terms), maxTerms)]
	return q, nil
}

// takesPrefix reports whether longer words that begin with a term count too.
func takesPrefix(term string) bool { return len(term) >= 3 && !strings.HasPrefix(term, commonSign) }

// strengths counts each term in a text.
func (q Query) strengths(text string) []float64 {
	strengths := make([]float64, len(q.terms))
	for found := range Terms(text) {
		for i, wanted := range q.terms {
			if found == wanted {
				strengths[i]++
			} else if strings.HasPrefix(found, wanted) && takesPrefix(wanted) {
				strengths[i] += asPrefix
			}
		}
	}
	return strengths
}

// Excerpt returns the first line of a text that has the most terms, from shortly before the first of them.
func (q Query) Excerpt(text string) string {
	best, most := "", -1
	for line := range strings.Lines(text) {
		if found := q.count(line); found > most {
			best, most = line, found
		}
	}
	best = strings.TrimSpace(term.Line(best))
	// Folding moves offsets, so the place is found by asking how much of the line it takes to hold a term.
	end := sort.Search(len(best), func(n int) bool { return q.count(best[:n]) > 0 })
	if most == 0 || end < 2*leadIn {
		return prose.Clip(best, excerptSize)
	}
	start := end - leadIn
	if space := strings.IndexByte(best[start:end], ' '); space >= 0 {
		start += space + 1
	}
	return "…" + prose.Clip(strings.ToValidUTF8(best[start:], ""), excerptSize)
}

func (q Query) count(text string) int {
	return len(slices.DeleteFunc(q.strengths(text), func(strength float64) bool { return strength == 0 }))
}
