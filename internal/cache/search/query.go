package search

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stateport/stateport/internal/text/prose"
	terminal "github.com/stateport/stateport/internal/text/term"
)

const (
	maxQuery = 1000
	maxTerms = 32
	// An excerpt has at most excerptSize bytes, of which about leadIn come before the match.
	excerptSize = 200
	leadIn      = 40
)

// Query is what a search looks for, folded.
type Query struct {
	phrase string
	terms  []term
}

// term is a word, or two neighbouring characters of a script without spaces.
type term struct {
	text, stem string
	// filler says that it is a word such as "the", which alone makes no match.
	filler bool
}

var fillers = strings.Fields("a an the to of for in on and is now with task feat add adds added adding")

// NewQuery fails only for a text that is empty or too long.
func NewQuery(text string) (q Query, err error) {
	if len(text) > maxQuery {
		return q, fmt.Errorf("a query can have at most %d bytes; search for its rarest words", maxQuery)
	}
	var words []string
	for word := range strings.FieldsSeq(prose.Fold(text)) {
		if bare := strings.Trim(word, "\"'`“”‘’«»,;:?!.()。、"); bare != "" {
			word = bare
		}
		words = append(words, word)
		for _, piece := range pieces(word) {
			if t := (term{piece, prose.Stem(piece), slices.Contains(fillers, piece)}); !slices.Contains(q.terms, t) {
				q.terms = append(q.terms, t)
			}
		}
	}
	q.phrase, q.terms = strings.Join(words, " "), q.terms[:min(len(q.terms), maxTerms)]
	if q.terms == nil {
		return q, errors.New("the query is empty")
	}
	return q, nil
}

// MayMatch reports whether an event with that line of JSON may match. It is far quicker than decoding the line.
func (q Query) MayMatch(line string) bool {
	var room [1 << 10]byte
	folded := prose.AppendFolded(room[:0], line)
	return bytes.Contains(folded, []byte(`\u`)) || bytes.Contains(folded, []byte(`\/`)) || slices.ContainsFunc(q.terms, func(t term) bool {
		isEscaped := strings.ContainsFunc(t.stem, func(r rune) bool { return r == '"' || r == '\\' || r < ' ' })
		return isEscaped || bytes.Contains(folded, []byte(t.stem))
	})
}

// pieces cuts Chinese and Japanese into overlapping pairs, since nothing marks where their words end.
func pieces(word string) (pairs []string) {
	runes := []rune(word)
	if len(runes) <= 2 || slices.ContainsFunc(runes, func(r rune) bool {
		return r != 'ー' && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
	}) {
		return []string{word}
	}
	for i := range len(runes) - 1 {
		pairs = append(pairs, string(runes[i:i+2]))
	}
	return pairs
}

// tells reports whether any term that was found is more than a filler.
func (q Query) tells(strengths []float64) bool {
	for i, t := range q.terms {
		if strengths[i] > 0 && !t.filler {
			return true
		}
	}
	return false
}

// enough is the strength beyond which more of a term counts for nothing.
const enough = 4

// strengthIn counts the term in a folded text. A whole word counts most, then the
// start of one or another form of it, then the inside of one.
func (t term) strengthIn(text string) (strength float64) {
	const shortestInside = 4
	for from := 0; strength < enough; {
		at := strings.Index(text[from:], t.stem)
		if at < 0 {
			break
		}
		at, from = from+at, from+at+len(t.stem)
		exact, starts := strings.HasPrefix(text[at:], t.text), isBoundary(text, at)
		switch {
		case exact && starts && isBoundary(text, at+len(t.text)):
			strength++
		case starts && (exact || prose.Stem(wordAt(text, at)) == t.stem):
			strength += 0.6
		case exact && len(t.text) >= shortestInside:
			strength += 0.25
		}
	}
	return strength
}

// isBoundary reports whether a word can begin or end at that offset.
func isBoundary(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return !prose.IsWordRune(before) || !prose.IsWordRune(after) || isUnspaced(before) || isUnspaced(after)
}

// isUnspaced reports whether r is of a script in which a word can begin or end without a space.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func wordAt(text string, at int) string {
	if length := strings.IndexFunc(text[at:], func(r rune) bool { return !prose.IsWordRune(r) }); length >= 0 {
		return text[at : at+length]
	}
	return text[at:]
}

// Excerpt returns the first line of a text that has the most terms, from shortly before the first of them.
func (q Query) Excerpt(text string) string {
	best, most := "", -1
	for line := range strings.Lines(text) {
		if found := q.count(line); found > most {
			best, most = line, found
		}
	}
	best = strings.TrimSpace(terminal.Line(best))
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

func (q Query) count(text string) (found int) {
	text = prose.Fold(text)
	for _, t := range q.terms {
		if t.strengthIn(text) > 0 {
			found++
		}
	}
	return found
}
