package textdiff

import "strings"

// Origin returns the number that a line of to had in from, or 0 if it is new. Lines count from 1, and their endings do not matter.
func Origin(from, to string, number int) int {
	split := func(text string) (lines []string) {
		for text := range strings.Lines(text) {
			lines = append(lines, strings.TrimRight(text, "\r\n")+"\n")
		}
		return lines
	}
	inFrom, inTo := 0, 0
	for _, l := range compare(split(from), split(to)) {
		if l.sign != '+' {
			inFrom++
		}
		if l.sign != '-' {
			inTo++
		}
		if inTo == number && l.sign == ' ' {
			return inFrom
		} else if inTo == number {
			break
		}
	}
	return 0
}
