package verdict

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/shell"
)

const (
	// closingLines is more than any closing verdict takes.
	closingLines = 40
	// trimmedLines is how many blank lines a host may have cut from around the output.
	trimmedLines = 4
	// maxNesting bounds scripts of package.json that run one another.
	maxNesting = 4
)

// showsPass reports whether the output proves that a check with a hidden status passed.
func (j *judgement) showsPass(p *part) bool {
	if j.Exit == nil || *j.Exit != 0 || p.Tail == 0 || j.isTooShort(p) {
		return false
	}
	if p.runner == nil && (p.wrapper == nil || p.TimeLimited || !p.reports() && !j.endsWithItsRunner(p)) {
		return false // it may have failed without a word, after the last verdict
	}
	if j.runnersMatching(p, ownFailures) != nil || j.runnersMatching(p, diagnostics) != nil {
		return false
	}
	return p.PrintsLast && j.endsWithPass(p) || j.passedInSilence(p)
}

// isTooShort reports whether the output may lack what a runner says above a verdict
// that looks green: that coverage is too low, or that go test -run found no test.
func (j *judgement) isTooShort(p *part) bool {
	const withFilter = 3
	task, _ := p.task()
	command := p.Command + " " + script(j.Project, p.result.Dir, task)
	return j.mayHideLowCoverage(p, command) || p.Tail < withFilter && strings.Contains(command, " -run")
}

// endsWithPass reports whether the output ends with the closing verdict of a pass.
func (j *judgement) endsWithPass(p *part) bool {
	lines := j.withoutTrailers(p)
	end := strings.Join(lines[max(0, len(lines)-closingLines):], "\n")
	return slices.ContainsFunc(p.runners(), func(r *runner) bool {
		if r.perPackage && p.TimeLimited || r.omitsEarlierFailures && !p.reports() && !j.isWhole(p) || !r.passed.matches(end) {
			return false
		}
		return r.ran == nil || r.mayExitZero && !p.asksForTests() || r.ran.matchesAny(lines)
	})
}

// passedInSilence reports whether a runner that has no words for a pass ran to its end and said nothing.
func (j *judgement) passedInSilence(p *part) bool {
	if !p.ProvesRun || p.TimeLimited || len(j.withoutTrailers(p)) > 0 {
		return false
	}
	if p.runner != nil {
		return p.runner.silent && j.isWhole(p)
	}
	return slices.ContainsFunc(j.lines, showsSilentCommand)
}

// isWhole reports whether the filter has cut nothing from the check's output.
func (j *judgement) isWhole(p *part) bool {
	return p.Tail == shell.AllLines || len(j.printed)+trimmedLines < p.Tail
}

// withoutTrailers drops the last lines of the output for as long as they say nothing about the check.
func (j *judgement) withoutTrailers(p *part) []string {
	end := len(j.lines)
	for end > 0 && j.isTrailer(p, j.lines[end-1]) {
		end--
	}
	return j.lines[:end]
}

func (j *judgement) isTrailer(p *part, line string) bool {
	isEcho := slices.ContainsFunc(j.Line.Echoes, func(echo shell.Echo) bool {
		_, ok := echo.Match(line)
		return ok
	})
	if isEcho || neutral.matches(line) {
		return true
	}
	// Hosts put standard error, where wrappers show their commands, after the rest.
	return p.wrapper != nil && (npmStarted.matches(line) || p.reports() && shownCommand.matches(line) || showsSilentCommand(line))
}

// showsSilentCommand reports whether a line is a wrapper's echo of a runner that passes in silence.
func showsSilentCommand(line string) bool {
	if command, ok := shownCommand.groups(line); ok {
		line = command[0]
	}
	check, ok := lastCheck(line)
	if !ok {
		return false
	}
	runner := identify(check).runner
	return runner != nil && runner.silent
}

// endsWithItsRunner reports whether a script of package.json ends with a known runner.
// npm and yarn do not say that a script failed, so only then is the last verdict the script's.
func (j *judgement) endsWithItsRunner(p *part) bool {
	command, current := p.Command, p.program
	for range maxNesting {
		if manyPackages.matches(command) && !j.isWhole(p) {
			return false
		}
		task, _ := current.task()
		command = script(j.Project, p.result.Dir, task)
		if command == "" {
			return true
		}
		last, isCheck := lastCheck(command)
		if !isCheck {
			return !strings.ContainsAny(command, "&;|") && !manyPackages.matches(command)
		}
		current = identify(last)
		if current.wrapper == nil {
			return current.runner != nil && (!manyPackages.matches(command) || j.isWhole(p))
		}
		if current.reports() {
			return true
		}
	}
	return false
}
