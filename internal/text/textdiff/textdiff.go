// Package textdiff prints the difference between two texts as a unified diff
// that git apply accepts.
package textdiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// contextLines is how many unchanged lines surround a change.
	contextLines = 3
	// maxCompared bounds the lines, of both texts together, that are searched
	// for matches. The search is quadratic at worst.
	maxCompared = 10_000
)

// A line is one line of a diff. Its text keeps its line end, if it has one.
type line struct {
	sign byte // ' ', '-' or '+'
	text string
}

// Unified returns the diff that turns from into to, or "" when they are equal.
// The same texts always give the same diff. When the part between the first
// and the last difference is very long, it is shown as replaced whole.
func Unified(fromName, toName, from, to string) string {
	if from == to {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", fromName, toName)
	lines := compare(slices.Collect(strings.Lines(from)), slices.Collect(strings.Lines(to)))
	var fromLine, toLine int // lines of each text that precede lines[0]
	for {
		start, end := nextHunk(lines)
		if start == end {
			return out.String()
		}
		fromCount, toCount := writeHunk(&out, lines[start:end], fromLine+start, toLine+start)
		fromLine += start + fromCount
		toLine += start + toCount
		lines = lines[end:]
	}
}

// compare returns every line of both texts, in order, with its sign.
func compare(from, to []string) []line {
	shortest := min(len(from), len(to))
	var head, tail int
	for head < shortest && from[head] == to[head] {
		head++
	}
	for head+tail < shortest && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	removed, added := from[head:len(from)-tail], to[head:len(to)-tail]

	lines := appendLines(nil, ' ', from[:head])
	if len(removed)+len(added) > maxCompared {
		lines = appendLines(appendLines(lines, '-', removed), '+', added)
	} else {
		lines = appendMatched(lines, removed, added)
	}
	return appendLines(lines, ' ', from[len(from)-tail:])
}

func appendMatched(lines []line, from, to []string) []line {
	signs := map[diffmatchpatch.Operation]byte{
		diffmatchpatch.DiffEqual:  ' ',
		diffmatchpatch.DiffDelete: '-',
		diffmatchpatch.DiffInsert: '+',
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // a timeout would tie the result to the machine's speed
	a, b, texts := differ.DiffLinesToRunes(strings.Join(from, ""), strings.Join(to, ""))
	for _, diff := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), texts) {
		lines = appendLines(lines, signs[diff.Type], slices.Collect(strings.Lines(diff.Text)))
	}
	return lines
}

func appendLines(lines []line, sign byte, texts []string) []line {
	for _, text := range texts {
		lines = append(lines, line{sign, text})
	}
	return lines
}

// nextHunk returns the bounds of the first run of changes whose contexts
// touch, context included. They are equal when nothing is changed.
func nextHunk(lines []line) (start, end int) {
	first := slices.IndexFunc(lines, func(l line) bool { return l.sign != ' ' })
	if first < 0 {
		return 0, 0
	}
	last := first
	for i := first; i < len(lines) && i-last <= 2*contextLines+1; i++ {
		if lines[i].sign != ' ' {
			last = i
		}
	}
	return max(first-contextLines, 0), min(last+1+contextLines, len(lines))
}

// writeHunk prints a hunk that follows the given number of lines of each text,
// and returns how many lines of each it covers.
func writeHunk(out *strings.Builder, hunk []line, fromLine, toLine int) (fromCount, toCount int) {
	for _, l := range hunk {
		if l.sign != '+' {
			fromCount++
		}
		if l.sign != '-' {
			toCount++
		}
	}
	fmt.Fprintf(out, "@@ -%s +%s @@\n", span(fromLine, fromCount), span(toLine, toCount))
	for _, l := range hunk {
		out.WriteByte(l.sign)
		out.WriteString(l.text)
		if !strings.HasSuffix(l.text, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return fromCount, toCount
}

// span names count lines after the first few. By convention an empty span is
// named by the line before it.
func span(before, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", before)
	case 1:
		return fmt.Sprint(before + 1)
	}
	return fmt.Sprintf("%d,%d", before+1, count)
}
