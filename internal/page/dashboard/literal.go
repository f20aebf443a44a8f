package dashboard

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/text/term"
)

var (
	// linkedWord is a word that GitHub would turn into a link, a mention, an emoji or a
	// formula. It does that after reading the Markdown, so only a code span prevents it.
	linkedWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)@|#\d|\bgh-\d|://|www\.|:[\w+-]+:|\$`) })
	// markupSign is a character that Markdown may take for markup anywhere in a line.
	markupSign = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[`" + `\\*_~\[\]<>&#|]`) })
	// blockMarker is what would make a list or a rule of a text at the start of a line.
	blockMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d*)([.)]( |$))|^()([-+=])`) })
	homeFolder  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^\w.~/-]|file://)(?:/home/|/Users/|[A-Za-z]:[\\/]Users[\\/])[^\\/\s"'` + "`" + `]+`)
	})
)

// literal returns a text as one line of GitHub's Markdown that renders as that text.
func literal(s string) string {
	words := strings.Fields(term.Line(s))
	for i, word := range words {
		if linkedWord().MatchString(word) {
			words[i] = codeSpan(word)
		} else {
			words[i] = markupSign().ReplaceAllString(word, `\$0`)
		}
	}
	return blockMarker().ReplaceAllString(strings.Join(words, " "), `${1}\${2}${5}`)
}

// codeSpan returns a text as code on one line.
func codeSpan(s string) string {
	s = term.Line(s)
	if strings.Contains(s, "`") {
		s = " " + s + " "
	}
	fence := backticks(s, 1)
	return fence + s + fence
}

// backticks returns a run of at least that many, which the text cannot close.
func backticks(text string, least int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// pathHider returns a function that writes the project's folder as "." and any home folder as "~".
func pathHider(root, home string) func(string) string {
	type folder struct {
		pattern *regexp.Regexp
		short   string
	}
	var folders []folder
	for _, named := range [][2]string{{root, "."}, {home, "~"}} {
		if path := filepath.Clean(named[0]); path != filepath.Dir(path) {
			folders = append(folders, folder{regexp.MustCompile(`(^|[^\w.~-])` + regexp.QuoteMeta(path) + `($|[^\w-])`), "${1}" + named[1] + "${2}"})
		}
	}
	return func(text string) string {
		for _, f := range folders {
			// A second pass finds the paths whose boundary the first one consumed.
			text = f.pattern.ReplaceAllString(f.pattern.ReplaceAllString(text, f.short), f.short)
		}
		return homeFolder().ReplaceAllString(text, "${1}~")
	}
}
