// Package layout has the pieces from which answers and findings are laid out as text.
package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// The most bytes of a recorded text that a row holds.
const (
	Short = 80
	Long  = 200
)

// Clip returns the start of a recorded text, on one line.
func Clip(text string, bytes int) string {
	return prose.Clip(term.Line(prose.Clip(text, 4*bytes)), bytes)
}

// Aside puts the remarks that are not empty in brackets.
func Aside(remarks ...string) string {
	if joined := Join(", ", remarks...); joined != "" {
		return " (" + joined + ")"
	}
	return ""
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	kept := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(kept, separator)
}

// Counted is prose.Count, and empty for none.
func Counted(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return prose.Count(n, noun)
}

// Origin says who recorded an event, as far as that is known.
func Origin(e *timeline.Event) string {
	who := Clip(e.Author, 20)
	if tool, _, _ := strings.Cut(e.Source, ":"); tool != "" && (e.Type.IsRecord() || e.Update != nil) {
		who = "imported from " + Clip(tool, 20)
	} else if who == "" && e.Claim == timeline.UserAuthored {
		who = "user"
	}
	return Join(", ", who, SharedLabel(e))
}

// SharedLabel is "shared" for an event that came through git, and otherwise empty.
func SharedLabel(e *timeline.Event) string {
	if e.Shared {
		return "shared"
	}
	return ""
}

// Dim returns a cell in the colour of a side remark.
func Dim(text string) term.Cell { return term.Cell{Text: text, Colour: term.Dim} }

// Coloured returns a cell in the colour of its word, which is a status or a type.
func Coloured(word string) term.Cell { return term.Cell{Text: word, Colour: term.ColourOf(word)} }

// Say prints one line, of which every part must have been cleaned.
func Say(s *term.Screen, colour term.Colour, format string, args ...any) {
	fmt.Fprintln(s, s.Paint(colour, fmt.Sprintf(format, args...)))
}

// Heading begins a section that follows other output.
func Heading(s *term.Screen, title string) { fmt.Fprintf(s, "\n%s\n", s.Paint(term.Bold, title)) }

// Sheet is a list of labelled values. Unlike a table's cells they are never cut short, and may have several lines.
type Sheet []entry

type entry struct {
	label, value string
	colour       term.Colour
}

// Add leaves out an empty value.
func (f *Sheet) Add(label, value string) { f.AddIn(term.Dim, label, value) }

// AddIn is Add with a colour for the label.
func (f *Sheet) AddIn(colour term.Colour, label, value string) {
	if value != "" {
		*f = append(*f, entry{label, value, colour})
	}
}

// Print aligns the values, and wraps them to the screen.
func (f Sheet) Print(s *term.Screen) {
	width := 0
	for _, e := range f {
		width = max(width, term.Width(e.label)+2)
	}
	for _, e := range f {
		label := s.Paint(e.colour, e.label) + strings.Repeat(" ", width-term.Width(e.label))
		for line := range strings.SplitSeq(term.Block(e.value), "\n") {
			for _, part := range Wrap(line, s.Width()-width) {
				fmt.Fprintln(s, strings.TrimRight(label+part, " "))
				label = strings.Repeat(" ", width)
			}
		}
	}
}

// Wrap leaves a line whole if the columns are too few to be worth it, as in a pipe, which has none.
func Wrap(line string, columns int) []string {
	const fewest = 20
	if columns < fewest {
		return []string{line}
	}
	return term.Wrap(line, columns)
}

// Capitalised is for words of our own, which begin with an ASCII letter.
func Capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// Others counts what a list leaves out, and is empty for none.
func Others(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf("and %d more", n)
}

// DueIn words a number of days until a due date, which is negative once that has passed.
func DueIn(days int) string {
	switch {
	case days < 0:
		return prose.Count(-days, "day") + " overdue"
	case days == 0:
		return "due today"
	}
	return "due in " + prose.Count(days, "day")
}

// First returns the start of a list.
func First[T any](items []T, most int) []T { return items[:min(len(items), most)] }
