package search

import (
	"encoding/hex"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/stateport/stateport/internal/text/prose"
)

// A term is what the index finds an event by. Most are the stems of words. The
// others begin with a sign that no word holds, so that they never meet a stem.
const (
	commonSign = "·" // a word such as "the"
	fileSign   = "§"
	errorSign  = "¶"
)

// longestTerm is in bytes, and has room for a commit's id.
const longestTerm = 40

// commonWords say nothing of a subject. In a large store their frequency would show that, but not in a new one.
var commonWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`about above after again all also always am an and any are as at be because been before
		being both but by can cannot check could did didn didnt do does doesn doesnt doing don done dont each else even for from get got had has
		have having he help her here how if in instead into is isn it its just let lets like ll look make may maybe me might more
		most much must my need needs never no not now of off ok okay on once one only or other our out over please re really same see she
		should so some something still such sure take tell than thanks that the their them then there these they thing things think
		this those through to too try up us use used using ve very want was way we well were what when where whether which while
		who why will with without won would yeah yes yet you your
		aber auch auf aus bitte das dem den der des die du ein eine einen es fur ich im ist mit nicht noch oder und von wie wir zu
		au avec ce dans de en est et il je la le les ne pas pour que qui sur tu un une
		como con da del el em las lo los nao os para por se um uma una che di non per
		для из как на не по что это`) {
		set[word] = true
	}
	return set
})

// Terms returns the terms of a text in order. A name such as parseFlags gives
// itself and its parts, and a script without spaces each pair of neighbouring characters.
func Terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var terms []string
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !prose.IsWordRune(r) }) {
			terms = appendParts(appendWord(terms[:0], prose.Fold(word)), word)
			for _, term := range terms {
				if !yield(term) {
					return
				}
			}
		}
	}
}

// Keywords returns each term of a text once, in order, without the common words.
func Keywords(text string) (keywords []string) {
	seen := map[string]bool{}
	for term := range Terms(text) {
		if !seen[term] && !strings.HasPrefix(term, commonSign) {
			seen[term], keywords = true, append(keywords, term)
		}
	}
	return keywords
}

func appendWord(terms []string, word string) []string {
	for word != "" {
		start := strings.IndexFunc(word, isUnspaced)
		if start < 0 {
			return append(terms, termOf(word))
		} else if start > 0 {
			terms, word = append(terms, termOf(word[:start])), word[start:]
		}
		_, first := utf8.DecodeRuneInString(word)
		next, second := utf8.DecodeRuneInString(word[first:])
		if !isUnspaced(next) {
			second = 0
		}
		terms, word = append(terms, word[:first+second]), word[first:]
	}
	return terms
}

// appendParts divides a word before each capital that follows a small letter, or that ends a run of capitals.
func appendParts(terms []string, word string) []string {
	isSmall := func(i int) bool { return i < len(word) && 'a' <= word[i] && word[i] <= 'z' }
	isCapital := func(i int) bool { return 'A' <= word[i] && word[i] <= 'Z' }
	start := 0
	for i := 1; i < len(word); i++ {
		if isCapital(i) && (isSmall(i-1) || isCapital(i-1) && isSmall(i+1) && isSmall(i+2)) {
			terms, start = appendWord(terms, prose.Fold(word[start:i])), i
		}
	}
	if start == 0 {
		return terms
	}
	return appendWord(terms, prose.Fold(word[start:]))
}

func termOf(word string) string {
	if utf8.RuneCountInString(word) == 1 || commonWords()[word] {
		return commonSign + word
	}
	// Folding can leave a space or a sign in a word, at which SQLite would divide the term.
	word = strings.Map(func(r rune) rune {
		if prose.IsWordRune(r) {
			return r
		}
		return -1
	}, word)
	if len(word) > longestTerm {
		return strings.ToValidUTF8(word[:longestTerm], "")
	}
	return prose.Stem(word)
}

// isUnspaced reports whether r is of a script in which a word can begin or end without a space.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// fileTerm is the term of a path. That of a folder is the start of the terms of all that it holds.
func fileTerm(path string) string {
	if path == "." {
		return fileSign
	}
	return fileSign + hex.EncodeToString([]byte(path+"/"))
}

func distinct(terms []string) []string {
	slices.Sort(terms)
	return slices.Compact(terms)
}
