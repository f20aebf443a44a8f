package term

import (
	"fmt"
	"slices"
	"strings"
)

// sideBySide is the least width at which the preview stands beside the list, and not below it.
const sideBySide = 80

// frame returns what draws the whole picker, and leaves the cursor after the query.
func (p *Picker) frame(s *Screen, columns, height int) string {
	prompt := "> " + Fit(Line(p.query), columns-14)
	lines := []string{prompt + s.Paint(Dim, fmt.Sprintf("   %d of %d", len(p.matches), len(p.Rows))), ""}
	room := height - 4
	if columns >= sideBySide {
		width := min(columns*9/20, 72)
		preview := p.preview(s, columns-width-3, room)
		for i, line := range p.list(s, width, room) {
			lines = append(lines, line+s.Paint(Dim, " │ ")+preview[i])
		}
	} else {
		lines = append(lines, p.list(s, columns, room/2)...)
		lines = append(lines, s.Paint(Dim, strings.Repeat("─", columns)))
		lines = append(lines, p.preview(s, columns, room-room/2-1)...)
	}
	lines = append(lines, p.choices(s, columns), s.Paint(Dim, Fit("Type to filter · ↑↓ move · Tab changes the choice · PgUp PgDn scroll · Esc leaves", columns)))
	const home, clearLine = "\x1b[H", "\x1b[2K"
	return home + clearLine + strings.Join(lines, "\r\n"+clearLine) + fmt.Sprintf("\x1b[1;%dH", Width(prompt)+1)
}

// list returns that many lines, each of that width, with the chosen row in view.
func (p *Picker) list(s *Screen, width, height int) (lines []string) {
	cell := func(colour Colour, text string) string {
		text = Fit(Line(text), width)
		return s.Paint(colour, text) + strings.Repeat(" ", width-Width(text))
	}
	inView := max(height/2, 1)
	p.top = max(min(p.top, p.at), p.at-inView+1)
	for i := p.top; i < min(len(p.matches), p.top+inView); i++ {
		row, mark, colour := p.Rows[p.matches[i]], "  ", Plain
		if i == p.at {
			mark, colour = "> ", Bold
		}
		lines = append(lines, cell(colour, mark+row.Title), cell(row.Detail.Colour, "  "+row.Detail.Text))
	}
	if len(p.matches) == 0 {
		lines = append(lines, cell(Dim, "  Nothing matches."))
	}
	for len(lines) < height {
		lines = append(lines, cell(Plain, ""))
	}
	return lines
}

// preview returns that many lines about the chosen row.
func (p *Picker) preview(s *Screen, width, height int) []string {
	shown := make([]string, height)
	if len(p.matches) == 0 {
		return shown
	}
	row := p.matches[p.at]
	if _, known := p.previews[row]; !known {
		p.previews[row] = p.Preview(row)
	}
	var lines []string
	for line := range strings.Lines(p.previews[row]) {
		colour := Plain
		if strings.HasPrefix(line, "#") {
			colour = Bold
		}
		for _, part := range Wrap(Line(line), width) {
			lines = append(lines, s.Paint(colour, Fit(part, width)))
		}
	}
	p.scroll = max(min(p.scroll, len(lines)-height), 0)
	copy(shown, lines[p.scroll:])
	return shown
}

// choices names them all with the chosen one in brackets, or only that one if they would not fit.
func (p *Picker) choices(s *Screen, columns int) string {
	chosen := s.Paint(Cyan, "["+p.Choices[p.chosen()]+"]")
	if Width(p.Verb+strings.Join(p.Choices, "  "))+3 > columns {
		return p.Verb + " " + chosen
	}
	names := slices.Clone(p.Choices)
	names[p.chosen()] = chosen
	return p.Verb + " " + strings.Join(names, "  ")
}
