package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns a text without the differences that people do not mean when
// they look for it: letter case, accents, and the width or encoding of a character.
func Fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r == 'ı':
			return 'i'
		case 0x300 <= r && r <= 0x36f, 0x591 <= r && r <= 0x5bd, 0x64b <= r && r <= 0x652: // accents; Hebrew and Arabic vowel points
			return -1
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(text))))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// IsWordRune reports whether r can be part of a word.
func IsWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Words returns the words of a text, folded.
func Words(text string) []string {
	return strings.FieldsFunc(Fold(text), func(r rune) bool { return !IsWordRune(r) })
}

// Stem takes the commonest endings off an English word, so that "retries" and "retrying" meet at "retr".
func Stem(word string) string {
	const shortest = 3
	for _, ending := range []string{"ying", "ies", "ied", "ing", "es", "ed", "s", "y", "e"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest && isASCII(rest) {
			return rest
		}
	}
	return word
}
