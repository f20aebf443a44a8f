package verdict

import "slices"

// ranNothing reports whether the output shows that the runners had no test to run.
func ranNothing(among []*runner, lines []string) bool {
	noTests := false
	for _, r := range among {
		switch {
		case r.ranNoTests != nil && r.ranNoTests(lines):
			noTests = true
		case r.ran.matchesAny(lines):
			return false
		default:
			noTests = noTests || r.noTests.matchesAny(lines)
		}
	}
	return noTests
}

var goPackagePassed = starts(`ok\s`)

// goRanNothing covers a run without arguments, whose last line is "ok" all the same.
func goRanNothing(lines []string) bool {
	passed := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !goPackagePassed.matches(line) })
	return len(passed) == 1 && slices.Contains(lines, "testing: warning: no tests to run") && !goBenchmark.matchesAny(lines)
}

var (
	goBenchmark     = starts(`Benchmark\S+\s+\d`, `fuzz: `)
	unittestCount   = starts(`Ran (\d+) tests? in `)
	unittestSkipped = starts(`OK \(skipped=(\d+)\)`)
)

func unittestRanNothing(lines []string) bool {
	count := unittestCount.lastGroup(lines)
	return count == "0" || count != "" && count == unittestSkipped.lastGroup(lines)
}
