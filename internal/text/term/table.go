package term

import (
	"fmt"
	"slices"
	"strings"
)

const (
	gutter = 2 // spaces between columns
	// narrowest is the width below which no column is shortened, so that ids
	// and statuses stay whole even if the row then wraps.
	narrowest = 12
)

// A Cell is one entry of a table.
type Cell struct {
	Text   string
	Colour Colour
}

// Table prints rows in aligned columns, cleaning each cell with [Line]. On a
// terminal the widest columns are shortened until the rows fit; piped output
// is never shortened. Rows may differ in length, and an empty column takes no room.
func (s *Screen) Table(rows [][]Cell) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(Line(cell.Text)))
		}
	}
	if s.width > 0 {
		shrink(widths, s.width)
	}
	var out strings.Builder
	for _, row := range rows {
		padding := 0 // owed to the next cell that has text, so no line ends in spaces
		for i, cell := range row {
			text := Fit(Line(cell.Text), widths[i])
			if text != "" {
				out.WriteString(strings.Repeat(" ", padding) + s.Paint(cell.Colour, text))
				padding = 0
			}
			if widths[i] > 0 {
				padding += widths[i] - Width(text) + gutter
			}
		}
		out.WriteByte('\n')
	}
	fmt.Fprint(s, out.String())
}

// shrink narrows the widest columns until all of them fit in room.
func shrink(widths []int, room int) {
	total := -gutter
	for i, width := range widths {
		if width > 0 {
			widths[i] = min(width, max(room, narrowest))
			total += widths[i] + gutter
		}
	}
	for ; total > room && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}
