package importer

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// A line is one line of Markdown that is not blank. At most one of heading,
// isBullet and code is set.
type line struct {
	text     string // without the markup at its start
	heading  int    // its level
	isBullet bool
	indent   int
	// hasBox says that the bullet starts with a checkbox.
	hasBox, ticked bool
	// code is set for a whole fenced block: its language, or "text" if it names none.
	code string
}

// parseMarkdown splits text into lines. Rules are dropped.
func parseMarkdown(text string) ([]line, error) {
	var lines []line
	var fence, code string
	var block []string
	followsText := false // so that dashes would underline a heading
	for i, raw := range strings.Split(text, "\n") {
		trimmed := strings.TrimSpace(raw)
		switch {
		case strings.HasPrefix(raw, "<<<<<<< "):
			return nil, fmt.Errorf("line %d starts a merge conflict; resolve it and import the file again", i+1)
		case fence != "" && strings.HasPrefix(trimmed, fence):
			lines = append(lines, line{text: strings.Join(block, "\n"), code: code})
			fence, block = "", nil
		case fence != "":
			block = append(block, raw)
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			fence, code = trimmed[:3], cmp.Or(fold(trimmed), "text")
		case strings.Trim(trimmed, "-=*_ ") != "":
			l := parseLine(raw)
			lines, followsText = append(lines, l), l.heading == 0 && !l.isBullet && !strings.ContainsAny(l.text, "|:*")
			continue
		case followsText && len(trimmed) > 1 && strings.Trim(trimmed, "-") == "":
			lines[len(lines)-1].heading = 2
		}
		followsText = false
	}
	if fence != "" {
		return nil, fmt.Errorf("a block that opens with %s is never closed; close it and import the file again", fence)
	}
	return lines, nil
}

func parseLine(raw string) line {
	l := line{text: strings.TrimSpace(raw), indent: len(raw) - len(strings.TrimLeftFunc(raw, unicode.IsSpace))}
	if title := strings.TrimLeft(l.text, "#"); title != l.text {
		l.heading = len(l.text) - len(title)
		l.text = strings.TrimSpace(strings.TrimSuffix(title, " "+l.text[:l.heading]))
		return l
	}
	space := strings.IndexFunc(l.text, unicode.IsSpace)
	if space < 0 || !isBulletMarker(l.text[:space]) {
		return l
	}
	l.isBullet, l.text = true, strings.TrimSpace(l.text[space:])
	for _, box := range []string{"[ ]", "[]", "[x]", "[X]"} {
		if rest, ok := strings.CutPrefix(l.text, box); ok && !strings.HasPrefix(rest, "(") {
			l.text = strings.TrimSpace(rest)
			l.hasBox, l.ticked = true, fold(box) == "x"
			break
		}
	}
	return l
}

func isBulletMarker(word string) bool {
	if end := strings.TrimLeft(word, "0123456789"); end != word {
		return end == "." || end == ")"
	}
	return word == "-" || word == "*" || word == "+" || word == "•"
}

// field reads the line as "name: value" or as a table row "| name | value |".
// The name is folded, and either may be in bold.
func (l line) field() (name, value string) {
	if row, ok := strings.CutPrefix(l.text, "|"); ok {
		name, value, _ = strings.Cut(strings.TrimSuffix(row, "|"), "|")
	} else if name, value, ok = strings.Cut(l.text, ":"); !ok {
		return "", ""
	}
	if strings.Count(name, "**") == 1 {
		value = strings.TrimPrefix(value, "**")
	}
	return fold(name), unlessPlaceholder(value)
}
