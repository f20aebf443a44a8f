package prose

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// titleSize is the most bytes in a title.
const titleSize = 80

// Title returns a title for the work that a redacted prompt asks for, or ""
// if the prompt only greets, agrees or says to go on.
func Title(prompt string) string {
	prompt = afterBlocks(prompt)
	if command, request, _ := strings.Cut(prompt, " "); strings.LastIndex(command, "/") == 0 && (len(request) > titleSize/4 || command == "/goal") {
		prompt = request
	}
	if namesNoWork(prompt) {
		return ""
	}
	// A pasted document has its own title, after at most a line that introduces it.
	line, rest, _ := strings.Cut(prompt, "\n")
	if introduces(line) && len(line) < titleSize/2 || namesNoWork(line) {
		line, _, _ = strings.Cut(strings.TrimSpace(rest), "\n")
	}
	if heading := headingIn(line); strings.Contains(heading, " ") || len(heading) > titleSize/4 {
		return Clip(heading, titleSize)
	} else if _, body, _ := strings.Cut(prompt, line); heading != "" && FirstStatement(body) != "" {
		return FirstStatement(body) // "Plan" or "Context" is no title
	}
	return Opening(prompt)
}

// namesNoWork is true of a greeting, of a single short word, and of any way to say only "go on".
func namesNoWork(prompt string) bool {
	const fewLetters, fewUnspaced = 11, 4
	text := Fold(Clip(prompt, opening))
	words, most := Words(text), fewLetters
	if strings.ContainsFunc(text, isUnspaced) {
		most = fewUnspaced
	}
	if len(words) == 1 && utf8.RuneCountInString(text) <= most && !strings.HasPrefix(prompt, "/") && !strings.ContainsAny(prompt, "?？") {
		return true
	}
	return IsGreeting(prompt) || !slices.ContainsFunc(words, func(word string) bool {
		return SubjectStems(word) != nil || len(word) < 3 && !IsAmong(fillers, word) && word != "go"
	})
}

func introduces(line string) bool {
	line = strings.TrimRight(line, " *\r")
	return strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：")
}

// headingIn returns the words of a line that is a Markdown heading or all in bold, or "".
func headingIn(line string) string {
	line = oneLine(line)
	if marks, words, _ := strings.Cut(line, " "); marks != "" && strings.Trim(marks, "#") == "" {
		return words
	}
	if words := strings.Trim(line, "*"); line == "**"+words+"**" && !strings.Contains(words, "**") {
		return words
	}
	return ""
}

// FirstStatement returns a document's first line that is no heading, label or tag.
func FirstStatement(text string) string {
	for line := range strings.Lines(text) {
		line = oneLine(line)
		if len(line) > titleSize/4 && headingIn(line) == "" && !introduces(line) && !strings.HasSuffix(line, ">") {
			return Clip(strings.TrimLeft(line, "-* "), titleSize)
		}
	}
	return ""
}

// Opening returns a title made of the first line, unless it is as short as "Fix this:" and
// needs what follows. If that is too long, it ends with a sentence where it can.
func Opening(prompt string) string {
	if line, _, _ := strings.Cut(prompt, "\n"); len(line) > titleSize/4 && !introduces(line) {
		prompt = line
	}
	prompt = oneLine(prompt)
	if len(prompt) > titleSize {
		if end := strings.LastIndex(prompt[:titleSize], ". "); end > titleSize/2 {
			return prompt[:end]
		}
	}
	return Clip(prompt, titleSize)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
