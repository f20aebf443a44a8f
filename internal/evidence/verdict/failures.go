package verdict

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
)

const (
	// maxFailures is how many failed tests are named.
	maxFailures = 6
	failureSize = 240
	// reasonDistance is how many lines may lie between a test's name and its reason.
	reasonDistance = 40
)

// A failure is a test that failed, or a place that a compiler or a linter refused.
type failure struct{ name, reason string }

// namedFailures returns the failures that the runners find, as "name: reason".
func namedFailures(among []*runner, lines []string, redact func(string) string) []string {
	var distinct []failure
	for _, r := range among {
		for _, found := range r.findFailures(lines) {
			at := slices.IndexFunc(distinct, func(f failure) bool { return f.name == found.name })
			if at < 0 && len(distinct) < maxFailures {
				distinct = append(distinct, found)
			} else if at >= 0 && distinct[at].reason == "" {
				distinct[at] = found
			}
		}
	}
	var texts []string
	for _, f := range distinct {
		text := f.name
		if f.reason != "" {
			text += ": " + f.reason
		}
		texts = append(texts, prose.Clip(strings.Join(strings.Fields(redact(text)), " "), failureSize))
	}
	return texts
}

func (r *runner) findFailures(lines []string) []failure {
	if r.failures != nil {
		return r.failures(lines)
	}
	return listFailures(lines, r.test, r.reason)
}

// listFailures reads output in which each failure's reason is on or below the line that names it.
func listFailures(lines []string, test, reason *pattern) (found []failure) {
	for i, line := range lines {
		switch groups, _ := test.groups(line); len(groups) {
		case 0:
		case 1:
			found = append(found, failure{groups[0], reasonIn(lines[i+1:], reason, test)})
		default:
			found = append(found, failure{groups[0], groups[1]})
		}
	}
	return found
}

// reasonIn returns the first line that gives a reason, or the group in it, unless stop matches a line first.
func reasonIn(lines []string, reason, stop *pattern) string {
	for _, line := range lines[:min(len(lines), reasonDistance)] {
		if stop.matches(line) {
			break
		}
		if groups, ok := reason.groups(line); ok {
			return strings.TrimSpace(append(groups, line)[0])
		}
	}
	return ""
}

var (
	goFailed  = starts(`\s*--- FAIL: (\S+)`)
	goHeading = starts(`=== (?:RUN|CONT|NAME)\s+(\S+)`)
	goOutcome = starts(`\s*--- `, `=== `, `FAIL`, `ok\s`)
	goReason  = starts(`\s+\S+\.go:\d+: \S`, `\s+Error:\s+(.*)`, `panic: `)
	// goAssertion tells a failed assertion from what the test only logs, which has the same form.
	goAssertion = starts(`\s+\S+\.go:\d+: .*(?i:want|expect|\bgot\b|error|fail|mismatch|should)`, `\s+Error:\s+(.*)`)
	goOneLiner  = starts(goError, `\{"Time":"[^"]*","Action":"fail","Package":"[^"]*","Test":"([^"]+)"`)
)

// goFailures leaves out a test whose subtest failed. With -v, a test's messages come before its verdict.
func goFailures(lines []string) []failure {
	found := listFailures(lines, goOneLiner, nil)
	printed := map[string]string{}
	for i, line := range lines {
		if heading, ok := goHeading.groups(line); ok && printed[heading[0]] == "" {
			printed[heading[0]] = goReasonIn(lines[i+1:])
		}
		test, ok := goFailed.groups(line)
		if !ok {
			continue
		}
		name := test[0]
		if last := len(found) - 1; last >= 0 && strings.HasPrefix(name, found[last].name+"/") {
			found = found[:last]
		}
		found = append(found, failure{name, cmp.Or(goReasonIn(lines[i+1:]), printed[name])})
	}
	return found
}

func goReasonIn(lines []string) string {
	return cmp.Or(reasonIn(lines, goAssertion, goOutcome), reasonIn(lines, goReason, goOutcome))
}

var (
	bunOutcome = starts(`\(fail\) (.+?)(?: \[[\d.]+m?s\])?$`, `# (Unhandled error between tests)`, `\(pass\) `)
	bunReason  = starts(`error: (.*)`, `\w*Error: `)
)

// bunFailures reads a reason that comes before the name of its test.
func bunFailures(lines []string) (found []failure) {
	start := 0
	for i, line := range lines {
		groups, isOutcome := bunOutcome.groups(line)
		switch {
		case strings.HasPrefix(line, "#") && isOutcome:
			found = append(found, failure{groups[0], reasonIn(lines[i+1:], bunReason, bunOutcome)})
		case len(groups) > 0:
			found = append(found, failure{groups[0], reasonIn(lines[max(start, i-reasonDistance):i], bunReason, nil)})
		}
		if isOutcome {
			start = i + 1
		}
	}
	return found
}

var (
	mochaCount  = starts(`\s*\d+ failing$`)
	mochaTest   = starts(`  \d+\) (.+)`)
	mochaReason = starts(`\s+\w*Error\b`)
)

// mochaFailures reads the list below the count, where a name runs over several lines and ends in a colon.
func mochaFailures(lines []string) (found []failure) {
	lines = lines[slices.IndexFunc(lines, mochaCount.matches)+1:]
	for i, line := range lines {
		name, ok := mochaTest.groups(line)
		if !ok {
			continue
		}
		for _, part := range lines[i+1 : min(len(lines), i+reasonDistance)] {
			if part == "" || strings.HasSuffix(name[len(name)-1], ":") {
				break
			}
			name = append(name, strings.TrimSpace(part))
		}
		found = append(found, failure{strings.TrimSuffix(strings.Join(name, " "), ":"), reasonIn(lines[i+1:], mochaReason, mochaTest)})
	}
	return found
}

var (
	eslintFile  = starts(`(?:/|[A-Z]:\\).*\.\w+$`)
	eslintError = starts(`\s+(\d+):\d+\s+error\s+(.*)`)
)

// eslintFailures reads errors that are listed under the name of their file.
func eslintFailures(lines []string) (found []failure) {
	file := ""
	for _, line := range lines {
		if eslintFile.matches(line) {
			file = path.Base(strings.ReplaceAll(line, `\`, "/"))
		} else if groups, _ := eslintError.groups(line); len(groups) == 2 {
			found = append(found, failure{file + ":" + groups[0], groups[1]})
		}
	}
	return found
}

var (
	cargoTest  = starts(`test (.+) \.\.\. FAILED$`, `(error\[E\d+\]): (.*)`)
	cargoPanic = starts(`thread '(.+)' (?:\(\d+\) )?panicked at `)
	anyText    = starts(`\s*\S`)
)

func cargoFailures(lines []string) []failure {
	return append(listFailures(lines, cargoTest, nil), listFailures(lines, cargoPanic, anyText)...)
}
