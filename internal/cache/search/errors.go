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
// Places and numbers are left out of it, so the same error in another place has the same term.
func ErrorTerms(output string) (terms []string) {
	const fewestWords, mostLines = 4, 20
	for line := range strings.Lines(output) {
		var words []string
		located := false
		for field := range strings.FieldsSeq(line) {
			// A path at the start says where. Further on it says what, as of a module that is missing.
			name := field[strings.LastIndexAny(field, `/\`)+1:]
			if !strings.ContainsFunc(name, unicode.IsDigit) && (words != nil || name == field) {
				words = append(words, prose.Words(name)...)
			} else if words == nil {
				located = located || isPlace(field)
			}
		}
		telling := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(verdictWords, word) })
		named := slices.ContainsFunc(telling, func(word string) bool { return len(word) >= 16 }) // as a test is
		fails := slices.ContainsFunc(words, isFailureWord)
		terse := len(telling) >= 2 && (located && fails || slices.ContainsFunc(telling, isErrorName)) // as "undefined: any" is
		if terse || (located || fails) && (named || len(words) >= fewestWords && len(telling) >= fewestWords-1) {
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
	"assertionerror", "assert", "assertion", "expected", "to", "be", "got", "want",
}

// isPlace reports whether a field is like "main.go:12:", with which compilers begin a complaint.
func isPlace(field string) bool {
	name, rest, _ := strings.Cut(field, ":")
	return strings.Contains(name, ".") && strings.HasSuffix(rest, ":") && strings.Trim(rest, "0123456789:") == ""
}

// isErrorName reports whether a word is like "keyerror" or "econnrefused".
func isErrorName(word string) bool {
	return strings.HasSuffix(word, "error") || strings.HasSuffix(word, "exception") || strings.HasPrefix(word, "econn")
}

func isFailureWord(word string) bool {
	return isErrorName(word) || slices.Contains([]string{
		"err", "fail", "failed", "fatal", "panic", "panicked", "cannot", "unable", "denied", "refused", "forbidden",
		"invalid", "undefined", "unknown", "missing", "not", "no",
	}, word)
}
