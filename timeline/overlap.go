package timeline

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// words is the set of a text's longer words, each cut to its stem. It needs no
// list of any language's words: in most, the short ones are those that say least.
type words map[string]bool

const (
	shortestWord = 4
	stemLength   = 6
	// maxCompared is how many bytes of a text are compared.
	maxCompared = 4 << 10
)

func wordsOf(texts ...string) words {
	set := words{}
	for stem := range stems(texts) {
		set[stem] = true
	}
	return set
}

// stems yields the stem of each longer word. A script that is written
// without spaces gives each pair of neighbouring characters.
func stems(texts []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, text := range texts {
			for word := range splitWords(text) {
				if !strings.ContainsFunc(word, isUnspaced) {
					if utf8.RuneCountInString(word) >= shortestWord && !yield(firstLetters(word, stemLength)) {
						return
					}
					continue
				}
				for at := range word {
					if pair := firstLetters(word[at:], 2); utf8.RuneCountInString(pair) == 2 && !yield(pair) {
						return
					}
				}
			}
		}
	}
}

func firstLetters(word string, count int) string {
	for at := range word {
		if count--; count < 0 {
			return word[:at]
		}
	}
	return word
}

// splitWords leaves out file names, since edits are better evidence of those.
func splitWords(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsSeq(strings.ToLower(text[:min(len(text), maxCompared)])) {
			if isFileName(field) {
				continue
			}
			for word := range strings.FieldsFuncSeq(field, partsWords) {
				if !yield(word) {
					return
				}
			}
		}
	}
}

func isFileName(field string) bool {
	at := strings.IndexFunc(field, func(r rune) bool { return r == '.' || r == '/' })
	return at >= 0 && strings.TrimRight(field[at:], ".,:;!?)\"'`") != "" && !strings.ContainsFunc(field, isUnspaced)
}

func partsWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}

func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// mostlyIn reports whether the texts have more than half of these words, and at least the given number.
func (w words) mostlyIn(least int, texts ...string) bool {
	if len(w) < least {
		return false
	}
	shared := words{}
	for stem := range stems(texts) {
		if w[stem] {
			shared[stem] = true
		}
	}
	return len(shared) >= least && 2*len(shared) > len(w)
}

// statesSubject reports whether a prompt is long enough to say what it is about.
// "weiter bitte" and "继续吧" are not.
func statesSubject(prompt string) bool {
	const leastWords, leastBytes = 3, 16
	return len(strings.Fields(prompt)) >= leastWords || len(prompt) >= leastBytes
}

// saysGoOn is the weakest evidence, and the only kind that knows words: it can
// keep a thread in doubt where the rest would part the two, and never parts them.
func saysGoOn(prompt string) bool {
	prompt = strings.ToLower(prompt[:min(len(prompt), maxCompared)])
	return slices.ContainsFunc([]string{
		"continu", "resum", "finish", "carry on", "go on", "keep going", "pick up", "take over", "left off", "where we", "other agent", "last session",
		"weiter", "fortsetz", "repren", "sigue", "retom", "продолж", "继续", "接着", "続き", "続け", "계속",
	}, func(word string) bool { return strings.Contains(prompt, word) })
}

// names reports whether a text has the name among its words.
func names(text, name string) bool {
	for word := range splitWords(text) {
		if strings.Contains(word, name) && slices.Contains(strings.FieldsFunc(word, isUnspaced), name) {
			return true
		}
	}
	return false
}

func editedFiles(events []*Event) (files []string) {
	for _, e := range events {
		if e.Type == Edit || e.Type == Closed {
			files = append(files, e.Files...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// compareFiles reports whether two lists share a file, or else whether there are
// some of mine and none is near one of theirs: in its folder below the root, or its test.
func compareFiles(mine, theirs []string) (shared, far bool) {
	files, folders, counterparts := map[string]bool{}, map[string]bool{}, map[unit]bool{}
	for _, file := range theirs {
		u := unitOf(file)
		files[file], counterparts[unit{u.name, !u.isTest}] = true, true
		folders[path.Dir(file)] = path.Dir(file) != "."
	}
	far = len(mine) > 0
	for _, file := range mine {
		shared = shared || files[file]
		far = far && !files[file] && !counterparts[unitOf(file)] && !folders[path.Dir(file)]
	}
	return shared, far
}

// unit gives a file and its test the same name. Two files that are both no tests
// are not related by their name, since many folders have a main.go or an index.ts.
type unit struct {
	name   string
	isTest bool
}

func unitOf(file string) unit {
	file = strings.ToLower(file)
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "."), ".")
	for _, affix := range []string{"tests", "test", "spec"} {
		name = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(name, affix+"_"), affix), "_-")
	}
	return unit{name, strings.Contains(file, "test") || strings.Contains(file, "spec")}
}
