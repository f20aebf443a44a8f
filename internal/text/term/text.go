// Package term prints to a terminal or a pipe: users' text made harmless,
// colour where it is welcome, and tables that fit. Start with [NewScreen].
package term

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Line returns a user's text as one line that a terminal will only display.
// Each run of line breaks and tabs becomes a space, or goes if it is at either
// end. Control characters and direction overrides are spelled out, as in \x1b.
func Line(s string) string {
	if isPlain(s) {
		return s
	}
	isBreak := func(r rune) bool { return strings.ContainsRune("\n\r\t\v\f\u0085\u2028\u2029", r) }
	return Block(strings.Join(strings.FieldsFunc(s, isBreak), " "))
}

// Block is like [Line] but keeps newlines and tabs.
func Block(s string) string {
	if isPlain(s) {
		return s
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r == '\n' || r == '\t' || !isCommand(r) {
			out.WriteRune(r)
			continue
		}
		out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
	}
	return out.String()
}

// isPlain spares most texts a copy.
func isPlain(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, isCommand) }

// isCommand reports whether a terminal would obey r instead of showing it.
func isCommand(r rune) bool {
	return unicode.IsControl(r) || '\u2028' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// Width returns the number of columns that a line without escapes takes.
func Width(s string) int { return uniseg.StringWidth(s) }

// Fit shortens a line to at most width columns, ending it with "…" if it must.
// It never parts a letter from its accents or splits an emoji.
func Fit(s string, width int) string {
	if Width(s) <= width {
		return s
	}
	if width < 1 {
		return ""
	}
	used := 0
	for start, columns := range glyphs(s) {
		if used += columns; used >= width {
			s = s[:start]
			break
		}
	}
	return strings.TrimRight(s, " ") + "…"
}

// glyphs yields the offset and width of each thing that a reader sees as one
// character.
func glyphs(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for rest, state := s, -1; rest != ""; {
			start := len(s) - len(rest)
			var columns int
			_, rest, columns, state = uniseg.FirstGraphemeClusterInString(rest, state)
			if !yield(start, columns) {
				return
			}
		}
	}
}

// Wrap breaks a line into lines of at most width columns. It breaks at spaces and
// between wide characters, so a longer word has a line to itself. Other spaces are kept.
func Wrap(line string, width int) (lines []string) {
	start, end, used := 0, 0, 0
	for word := range words(line) {
		if bare := strings.TrimSuffix(word, " "); used > 0 && bare != "" && used+Width(bare) > width {
			lines, start, used = append(lines, strings.TrimRight(line[start:end], " ")), end, 0
		}
		end, used = end+len(word), used+Width(word)
	}
	return append(lines, strings.TrimRight(line[start:], " "))
}

// words cuts a line after each space and, since Chinese and Japanese have none,
// before each wide character that follows another and is not punctuation.
func words(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		from, previous := 0, 0
		for at, columns := range glyphs(line) {
			r, _ := utf8.DecodeRuneInString(line[at:])
			if at > 0 && line[at-1] == ' ' || previous == 2 && columns == 2 && !unicode.IsPunct(r) {
				if !yield(line[from:at]) {
					return
				}
				from = at
			}
			previous = columns
		}
		yield(line[from:])
	}
}
