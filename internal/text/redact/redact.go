// Package redact removes secrets from text before it is written anywhere.
//
// It is best effort. It knows secrets by their shape or by the name they are
// given, never by randomness alone, so commit hashes and ids are left as they are.
package redact

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Mask is what stands in the place of a secret.
const Mask = "[redacted]"

// maxPasses bounds the work on text where each mask uncovers another secret.
const maxPasses = 4

// A Redactor replaces secrets with [Mask]. It is safe for concurrent use, and
// a nil Redactor applies the built-in rules alone.
type Redactor struct {
	patterns []*regexp.Regexp
}

// New returns a Redactor that applies the built-in rules and also masks every
// match of the user's own regular expressions.
func New(patterns []string) (*Redactor, error) {
	r := &Redactor{}
	for _, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("redaction pattern `%s` is not a regular expression: %w", pattern, err)
		}
		if cause := neverMatches(pattern); cause != "" {
			return nil, fmt.Errorf("redaction pattern %q can never match: %s", pattern, cause)
		}
		r.patterns = append(r.patterns, re)
	}
	return r, nil
}

// neverMatches names the mistake in a pattern that compiles and yet finds no secret, or returns "".
func neverMatches(pattern string) string {
	if strings.ContainsAny(pattern, "\b\f") {
		return `between double quotes TOML reads \b as a backspace, so put it between single quotes`
	}
	parsed, _ := syntax.Parse(pattern, syntax.Perl) // it has compiled
	if parsed.Op == syntax.OpNoMatch || parsed.Op == syntax.OpEmptyMatch {
		return "it stands for no text"
	}
	for i := 1; parsed.Op == syntax.OpConcat && i < len(parsed.Sub); i++ {
		before, after := parsed.Sub[i-1].Op, parsed.Sub[i].Op
		if before == syntax.OpLiteral && after == syntax.OpBeginText || before == syntax.OpEndText && after == syntax.OpLiteral {
			return `it has text before a ^ or after a $; write \^ or \$ for the sign itself`
		}
	}
	return ""
}

// Text returns text with its secrets masked, in time linear in its length.
// Masks that are already there are left alone.
func (r *Redactor) Text(text string) string {
	// A mask can give the secret beside it the word boundary that it lacked.
	for range maxPasses {
		masked := mask(text, r.find(text))
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

// A span is the bytes of one secret: text[start:end].
type span struct{ start, end int }

func (r *Redactor) find(text string) []span {
	spans := append(privateKeys(text), tableSecrets(text)...)
	spans = append(spans, secretsInLines(joinContinued(text))...)
	if r == nil {
		return spans
	}
	// The user's patterns see only what lies between masks, so that one such
	// as "[a-z]{8}" does not eat the mask itself.
	offset := 0
	for part := range strings.SplitSeq(text, Mask) {
		for _, re := range r.patterns {
			for _, match := range re.FindAllStringIndex(part, -1) {
				if match[0] < match[1] {
					spans = append(spans, span{offset + match[0], offset + match[1]})
				}
			}
		}
		offset += len(part) + len(Mask)
	}
	return spans
}

// joinContinued makes one line of a command that is continued with backslashes. Every byte keeps its place.
func joinContinued(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, " \\\n", "   "), " \\\r\n", "    ")
}

func secretsInLines(text string) []span {
	lower := lowerASCII(text)
	spans := namedSecrets(text, lower)
	present := triplesIn(lower)
	for _, rule := range rules() {
		if !slices.ContainsFunc(rule.keywords, present.mayHold) || !rule.mayMatch(lower) {
			continue
		}
		offset := 0
		for line := range strings.Lines(text) {
			if rule.mayMatch(lower[offset : offset+len(line)]) {
				spans = rule.appendSecrets(spans, text[offset:endOfLines(text, offset+len(line), rule.lines)], offset)
			}
			offset += len(line)
		}
	}
	return spans
}

// endOfLines returns where so many lines end that begin at an offset. It passes over a bounded length, which keeps the work linear.
func endOfLines(text string, offset, lines int) int {
	const longestLine = 200
	for range lines {
		next := text[offset:min(len(text), offset+longestLine)]
		end := strings.IndexByte(next, '\n') + 1
		if end == 0 && offset+len(next) == len(text) {
			return len(text)
		}
		offset += end
	}
	return offset
}

// mask replaces each run of overlapping spans with one mask.
func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start])
			out.WriteString(Mask)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

// lowerASCII is enough to look for keywords, and much cheaper than
// strings.ToLower on text in other scripts.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}
