package search

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stateport/stateport/internal/text/prose"
)

// ErrorTerms returns a term for each line of a failed command's output that says what went wrong.
// Paths and numbers are left out of it, so the same error in another place has the same term.
func ErrorTerms(output string) (terms []string) {
	const fewestWords, mostLines = 4, 20
	for line := range strings.Lines(output) {
		var words []string
		located := false
		for field := range strings.FieldsSeq(line) {
			if !strings.ContainsFunc(field, func(r rune) bool { return r == '/' || r == '\\' || unicode.IsDigit(r) }) {
				words = append(words, prose.Words(field)...)
			} else if words == nil {
				located = located || isPlace(field)
			}
		}
		telling := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(verdictWords, word) })
		named := slices.ContainsFunc(telling, func(word string) bool { return len(word) >= 16 }) // as a test is
		if (located || slices.ContainsFunc(words, isFailureWord)) && (named || len(words) >= fewestWords && len(telling) >= fewestWords-1) {
			sum := fnv.New64a()
			sum.Write([]byte(strings.Join(words, " ")))
			if term := errorSign + strconv.FormatUint(sum.Sum64(), 36); !slices.Contains(terms, term) && len(terms) < mostLines {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// verdictWords make up the lines with which tools end every failure, whatever its cause.
var verdictWords = []string{
	"error", "errors", "err", "fail", "failed", "failure", "failures", "pass", "passed", "skipped", "test", "tests", "total", "suites",
	"exit", "exited", "status", "code", "with", "command", "script", "task", "run", "make", "npm", "in", "found", "build", "lint",
}

// isPlace reports whether a field is like "main.go:12:", with which compilers begin a complaint.
func isPlace(field string) bool {
	name, rest, _ := strings.Cut(field, ":")
	return strings.Contains(name, ".") && strings.HasSuffix(rest, ":") && strings.Trim(rest, "0123456789:") == ""
}

func isFailureWord(word string) bool {
	return strings.HasSuffix(word, "error") || strings.HasSuffix(word, "exception") || slices.Contains([]string{
		"err", "fail", "failed", "fatal", "panic", "panicked", "cannot", "unable", "denied", "refused", "forbidden",
		"invalid", "undefined", "unknown", "missing", "not", "no",
	}, word)
}
