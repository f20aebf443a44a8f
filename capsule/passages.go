package capsule

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// A passage is at least a short sentence, and at most a long one.
	leastPassage = 24
	mostPassage  = 360
)

// Passage is the least part of a message that is quoted: a sentence or a line,
// together with the heading or the few words that lead up to it.
type Passage struct {
	Text string
	// Joint is what stands between it and the passage before, when both are quoted.
	Joint string
	// Pasted is set for code, logs and tables.
	Pasted bool

	// fenced is set if it was set as code, and heading if it begins with one.
	fenced, heading bool
	// level is that of the outermost heading, list item or table row that begins in it, or 0.
	level int
	// entries are the items with a label that begin in it.
	entries []entry
}

// entry is the start of a list item that has a label, such as "2" or "b".
type entry struct {
	label string
	level int
}

// A heading's level is its number of "#". Below those come a line in bold type, and list items by their indentation.
const (
	boldLevel = 7
	listLevel = 8
)

var (
	// listItem matches the start of a list item or table row, and captures its label if it has one.
	listItem = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[-*•|] +)?(?:\pL+ )?[(#]?(\d{1,2}|[A-Za-z])(?:[.):] |[、）：]| [-–—|(])|^[-*•|] `)
	})
	// decoration matches a code span, which is left alone, or captures the words in bold type or in a link.
	decoration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(`[^`]*`)|\\*\\*([^*\\s/][^*]*)\\*\\*|\\[([^\\]]+)\\]\\([^)\\s]*/[^)\\s]*\\)")
	})
)

// Passages splits a message into the parts that a capsule would quote.
func Passages(text string) []Passage { return passages(text, false) }

// passages splits a message. Markdown's rules, fences and the frames of tables are
// dropped, and so are bold type and the addresses of links unless the text is verbatim.
func passages(text string, verbatim bool) []Passage {
	var all []Passage
	var fenced, inTable, leadsOn bool
	for raw := range strings.Lines(text) {
		line := strings.Join(strings.Fields(raw), " ")
		if strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1 {
			fenced = !fenced
			leadsOn = leadsOn && fenced // the last line of code does not introduce what follows it
			continue
		}
		if strings.Trim(line, "-=_*|: ") == "" {
			continue
		}
		// The heading of two columns is as a rule "Option | Description", and says nothing.
		isRow := !fenced && line[0] == '|'
		if isRow && !inTable && !verbatim && strings.Count(line, "|") == 3 {
			inTable = true
			continue
		}
		first := Passage{Joint: " ", Pasted: true, fenced: true}
		if !fenced {
			line, first = readLine(line, raw, verbatim)
		}
		if isRow {
			line = strings.Trim(line, "| ")
		}
		if n := len(all); n > 0 && (isRow && inTable && all[n-1].Pasted || !endsClause(all[n-1].Text) && !strings.HasPrefix(line, "- ")) {
			first.Joint = " / "
		}
		// A line of code with no word in it, such as a closing brace, means nothing alone.
		if n := len(all); fenced && n > 0 && len(all[n-1].Text) < mostPassage && !strings.ContainsFunc(line, isWordPart) {
			all[n-1].Text += " " + line
			continue
		}
		for p := first; line != ""; p = (Passage{Joint: p.Joint, Pasted: first.Pasted, fenced: fenced}) {
			end := sentenceEnd(line, first.Pasted || first.heading)
			p.Text = line[:end]
			if n := len(all); leadsOn && len(all[n-1].Text) < mostPassage/2 {
				all[n-1].join(p)
			} else {
				all = append(all, p)
			}
			leadsOn = strings.HasSuffix(p.Text, ":") || strings.HasSuffix(p.Text, "：") || len(all[len(all)-1].Text) < leastPassage ||
				isRow && !inTable
			rest := strings.TrimPrefix(line[end:], " ")
			p.Joint, line = line[end:len(line)-len(rest)], rest
		}
		inTable = isRow
	}
	return all
}

// join adds the passage that p leads up to.
func (p *Passage) join(next Passage) {
	p.Text += next.Joint + next.Text
	p.entries = append(p.entries, next.entries...)
	p.fenced = p.fenced && next.fenced
	if p.level == 0 || 0 < next.level && next.level < p.level {
		p.level = next.level
	}
}

// readLine takes the Markdown off a line, and says what kind of line it is.
func readLine(line, raw string, verbatim bool) (string, Passage) {
	p := Passage{Joint: " "}
	if marks, title, _ := strings.Cut(line, " "); strings.Trim(marks, "#") == "" && title != "" {
		line, p.heading, p.level = title, true, min(len(marks), boldLevel)
	}
	bold := strings.HasPrefix(line, "**")
	if !verbatim && (strings.Contains(line, "**") || strings.Contains(line, "](")) {
		line = decoration().ReplaceAllString(line, "$1$2$3")
	}
	if p.heading && !endsClause(line) {
		line += ":"
	}
	item := listItem().FindStringSubmatch(strings.TrimPrefix(line[:min(len(line), 32)], "**"))
	switch {
	case p.heading:
	case bold && item != nil:
		p.level = boldLevel
	case item != nil:
		p.level = listLevel + len(raw) - len(strings.TrimLeft(raw, " \t"))
	}
	if item != nil && item[1] != "" {
		p.entries = []entry{{strings.ToLower(item[1]), p.level}}
	}
	indented := raw[0] == '\t' || strings.HasPrefix(raw, "    ")
	p.Pasted = !p.heading && (line[0] == '|' || item == nil && (indented || !mostlyWords(line)))
	return line, p
}

// mostlyWords tells prose, in any script, from code and logs.
func mostlyWords(line string) bool {
	others := 0
	for _, r := range line {
		if r < utf8.RuneSelf && r != ' ' && !unicode.IsLetter(r) {
			others++
		}
	}
	return others*4 <= len(line) || len(line) < leastPassage
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func endsClause(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return strings.ContainsRune(".!?:;,。！？：；，", last)
}

// sentenceEnd returns the length of the first sentence of a line, or of all of
// the line if it is to be kept whole. Past mostPassage it breaks where it can.
func sentenceEnd(line string, whole bool) int {
	inCode, word := false, 0
	for i, r := range line {
		end := i + utf8.RuneLen(r)
		switch {
		case i >= mostPassage && len(line) > mostPassage+mostPassage/4:
			if word > mostPassage/2 {
				return word - 1
			}
			return i
		case r == ' ':
			word = end
		case r == '`':
			inCode = !inCode
		case whole || inCode:
		case strings.ContainsRune("。！？।", r):
			return end
		case strings.ContainsRune(".!?؟", r) && strings.HasPrefix(line[end:], " "):
			if r != '.' || !abbreviated(line[word:i], word == 0) {
				return end
			}
		}
	}
	return len(line)
}

// abbreviated reports whether a full stop after that word ends no sentence, as
// after a list item's number, an initial, "e.g" or the start of an ellipsis.
func abbreviated(word string, opensLine bool) bool {
	if _, err := strconv.Atoi(word); err == nil {
		return opensLine
	}
	return len(word) < 2 || word[len(word)-2] == '.'
}
