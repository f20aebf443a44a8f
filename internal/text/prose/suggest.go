package prose

import (
	"strings"
	"unicode"
)

// SameWord returns a test for a word in any letter case, with or without its dashes.
func SameWord(word string) func(string) bool {
	word = bare(word)
	return func(other string) bool { return bare(other) == word }
}

func bare(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, word)
}

// Suggest returns "; did you mean X?" for the name nearest to what was typed, or "" if none is near.
func Suggest(typed string, names []string) string {
	const longestName = 40
	if typed = bare(typed); len(typed) > longestName {
		return ""
	}
	best, fewest := "", min((len(typed)+1)/3, 2)+1
	for _, name := range names {
		slips := distance(typed, bare(name))
		if len(typed) >= 3 && strings.HasPrefix(bare(name), typed) {
			slips = min(slips, 1)
		}
		if slips < fewest {
			best, fewest = name, slips
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// distance counts the letters to add, drop, change or swap with a neighbour to turn a into b.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
