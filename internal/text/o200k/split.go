package o200k

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The encoding first cuts a text into pieces, which no token crosses. It defines
// them by a regular expression whose alternatives are tried in this order:
//
//	lead? upper* lower+ contraction?
//	lead? upper+ lower* contraction?
//	digit{1,3}
//	" "? symbol+ [\r\n/]*
//	space* [\r\n]+
//	space+ that nothing but a space follows
//	space+
//
// Package regexp cannot express the sixth, and takes longer to compile the rest
// than a capsule takes to count.

// pieceLength returns the length of the first piece of a text that is not empty.
func pieceLength(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	for _, word := range [...]func(string) int{wordEndingInLower, wordOfUpper} {
		if isLead(first) {
			if n := word(text[size:]); n > 0 {
				return size + n + contraction(text[size+n:])
			}
		}
		if n := word(text); n > 0 {
			return n + contraction(text[n:])
		}
	}
	if unicode.IsNumber(first) {
		return digits(text)
	}
	if n := symbols(text); n > 0 {
		return n
	}
	return spaces(text)
}

func wordEndingInLower(text string) int {
	upper := span(text, isUpper)
	if lower := span(text[upper:], isLower); lower > 0 {
		return upper + lower
	}
	// The word may still end at a letter without case, which is both upper and lower.
	return len(strings.TrimRightFunc(text[:upper], func(r rune) bool { return !isLower(r) }))
}

// wordOfUpper is tried only where no lower-case letter follows.
func wordOfUpper(text string) int { return span(text, isUpper) }

func contraction(text string) int {
	for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d", "'ſ"} { // ſ is a form of s
		if len(text) >= len(ending) && strings.EqualFold(text[:len(ending)], ending) {
			return len(ending)
		}
	}
	return 0
}

func digits(text string) int {
	const most = 3
	count := 0
	return span(text, func(r rune) bool {
		count++
		return count <= most && unicode.IsNumber(r)
	})
}

func symbols(text string) int {
	rest := strings.TrimPrefix(text, " ")
	n := span(rest, isSymbol)
	if n == 0 {
		return 0
	}
	return len(text) - len(strings.TrimLeft(rest[n:], "\r\n/"))
}

func spaces(text string) int {
	n := span(text, unicode.IsSpace)
	if lineBreak := strings.LastIndexAny(text[:n], "\r\n"); lineBreak >= 0 {
		return lineBreak + 1
	}
	if n == len(text) {
		return n
	}
	// The last space goes with what follows it.
	_, last := utf8.DecodeLastRuneInString(text[:n])
	return cmp.Or(n-last, n)
}

// span returns the length of the run of such characters that a text begins with.
func span(text string, such func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, such))
}

func isLead(r rune) bool {
	return r != '\r' && r != '\n' && !unicode.IsLetter(r) && !unicode.IsNumber(r)
}
func isSymbol(r rune) bool {
	return !unicode.IsSpace(r) && !unicode.IsLetter(r) && !unicode.IsNumber(r)
}
func isUpper(r rune) bool { return unicode.IsUpper(r) || unicode.IsTitle(r) || isCaseless(r) }
func isLower(r rune) bool { return unicode.IsLower(r) || isCaseless(r) }

func isCaseless(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Lo, unicode.Lm, unicode.M)
}
