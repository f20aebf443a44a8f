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

// passage is the least part of a message that is quoted: a sentence or a line,
// together with the heading or the few words that lead up to it.
type passage struct {
	text string
	// joint is what stands between it and the passage before, when both are quoted.
	joint string
	// pasted is set for code, logs and tables.
	pasted bool
	// heading is set if it begins with one.
	heading bool
	// options holds the labels of the list items that begin in it, such as "2" or "b".
	options []string
}

var (
	// listItem matches the start of a list item or table row, and captures its label if it has one.
	listItem = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[-*•|] +)?(?:\pL+ )?\(?(\d{1,2}|[A-Za-z])(?:[.):] |[、）：]| [-–—|(])|^[-*•|] `)
	})
	// decoration matches a code span, which is left alone, or captures the words in bold type or in a link.
	decoration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(`[^`]*`)|\\*\\*([^*\\s/][^*]*)\\*\\*|\\[([^\\]]+)\\]\\([^)\\s]*/[^)\\s]*\\)")
	})
)

// passages splits a message. Markdown's rules, fences and the frames of tables are
// dropped, and so are bold type and the addresses of links unless the text is verbatim.
func passages(text string, verbatim bool) []passage {
	var all []passage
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
		first := passage{joint: " ", pasted: true}
		if !fenced {
			line, first = readLine(line, raw, verbatim)
		}
		if isRow {
			line = strings.Trim(line, "| ")
		}
		if n := len(all); n > 0 && (isRow && inTable && all[n-1].pasted || !endsClause(all[n-1].text) && !strings.HasPrefix(line, "- ")) {
			first.joint = " / "
		}
		// A line of code with no word in it, such as a closing brace, means nothing alone.
		if n := len(all); fenced && n > 0 && len(all[n-1].text) < mostPassage && !strings.ContainsFunc(line, isWordPart) {
			all[n-1].text += " " + line
			continue
		}
		for p := first; line != ""; p = (passage{joint: p.joint, pasted: first.pasted}) {
			end := sentenceEnd(line, first.pasted || first.heading)
			p.text = line[:end]
			if n := len(all); leadsOn && len(all[n-1].text) < mostPassage/2 {
				all[n-1].text += p.joint + p.text
				all[n-1].options = append(all[n-1].options, p.options...)
			} else {
				all = append(all, p)
			}
			leadsOn = strings.HasSuffix(p.text, ":") || strings.HasSuffix(p.text, "：") || len(all[len(all)-1].text) < leastPassage ||
				isRow && !inTable
			rest := strings.TrimPrefix(line[end:], " ")
			p.joint, line = line[end:len(line)-len(rest)], rest
		}
		inTable = isRow
	}
	return all
}

// readLine takes the Markdown off a line, and says what kind of line it is.
func readLine(line, raw string, verbatim bool) (string, passage) {
	p := passage{joint: " "}
	if marks, title, _ := strings.Cut(line, " "); strings.Trim(marks, "#") == "" && title != "" {
		line, p.heading = title, true
	}
	if !verbatim && (strings.Contains(line, "**") || strings.Contains(line, "](")) {
		line = decoration().ReplaceAllString(line, "$1$2$3")
	}
	if p.heading && !endsClause(line) {
		line += ":"
	}
	item := listItem().FindStringSubmatch(line[:min(len(line), 32)])
	if item != nil && item[1] != "" {
		p.options = []string{strings.ToLower(item[1])}
	}
	indented := raw[0] == '\t' || strings.HasPrefix(raw, "    ")
	p.pasted = !p.heading && (line[0] == '|' || item == nil && (indented || !mostlyWords(line)))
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
