package verdict

import (
	"slices"

	"github.com/stateport/stateport/timeline"
)

// A failureKind picks one of a runner's two patterns for a failure.
type failureKind func(*runner) *pattern

func ownFailures(r *runner) *pattern { return r.failed }
func diagnostics(r *runner) *pattern { return r.diagnostic }

// runnersMatching returns those of a check's runners whose pattern of that kind matches the output.
func (j *judgement) runnersMatching(p *part, kind failureKind) (found []*runner) {
	for _, r := range p.runners() {
		words := kind(r)
		if _, known := j.found[words]; !known {
			j.found[words] = words.matchesAny(j.lines)
		}
		if j.found[words] {
			found = append(found, r)
		}
	}
	return found
}

// assignFailure gives a failure that the status or the output shows to the check that
// it belongs to. If that may be one of several, they are all marked LineFailed.
func (j *judgement) assignFailure() {
	open := slices.DeleteFunc(slices.Clone(j.parts), func(p *part) bool { return p.result.Outcome != timeline.OutcomeUnknown })
	if len(open) == 0 {
		return
	}
	failureSigns := j.failureSigns(ownFailures)
	if len(failureSigns) == 0 {
		failureSigns = j.failureSigns(diagnostics)
	}
	for _, p := range open {
		p.mayHaveFailed = len(failureSigns[p]) > 0
	}
	for _, p := range open {
		if p.mayHaveFailed && !j.hasNoOwnSign(p, failureSigns) {
			p.result.Outcome, p.result.FromOutput = timeline.OutcomeFailed, true
		}
	}
	lineFailed := j.Exit != nil && *j.Exit != 0
	first := slices.IndexFunc(j.parts, func(p *part) bool { return p.result.Outcome == timeline.OutcomeFailed })
	if first >= 0 {
		j.settleChain(first, lineFailed)
		return
	}
	anyMayHaveFailed := slices.ContainsFunc(open, func(p *part) bool { return p.mayHaveFailed })
	// "go vet && go test | grep FAIL" exits 1 when all is well.
	byStatusAlone := lineFailed && !anyMayHaveFailed && (*j.Exit != 1 || !j.Line.EndsWithSearch)
	if byStatusAlone && j.onlyGitFailed() {
		for _, p := range open {
			if p.ProvesPass {
				p.result.Outcome, p.result.FromOutput = timeline.OutcomePassed, true
			}
		}
		return
	}
	anyMarked := false
	for _, p := range open {
		p.result.LineFailed = p.mayHaveFailed || byStatusAlone && p.ProvesPass
		if p.result.LineFailed && lineFailed {
			p.result.ExitCode = j.Exit
		}
		p.skipped = byStatusAlone && anyMarked && !p.result.LineFailed
		anyMarked = anyMarked || p.result.LineFailed
	}
}

// failureSigns returns, for each check that may have failed, the patterns that say so.
// Checks that have one in common cannot be told apart by it.
func (j *judgement) failureSigns(kind failureKind) map[*part][]string {
	failureSigns := map[*part][]string{}
	for _, p := range j.parts {
		if p.result.Outcome == timeline.OutcomePassed {
			continue
		}
		reported := p.wrapper != nil && p.wrapper.failed.matchesAny(j.printed) && !j.isAnothersTask(p, p.wrapper.failed)
		if reported {
			failureSigns[p] = []string{p.wrapper.failed.source}
		}
		if !reported && j.failureIsAnothers(p) {
			continue
		}
		for _, r := range j.runnersMatching(p, kind) {
			failureSigns[p] = append(failureSigns[p], kind(r).source)
		}
	}
	return failureSigns
}

// failureIsAnothers reports whether a wrapper that has reported no failure of its own
// shows that a runner's failure belongs to another check of the line.
func (j *judgement) failureIsAnothers(p *part) bool {
	if p.wrapper == nil || len(j.parts) == 1 {
		return false
	}
	if p.reports() && p.Tail > 0 {
		return true
	}
	// Of a chain, only the task that was started last can have failed.
	return p.ProvesPass && j.isAnothersTask(p, p.wrapper.started)
}

// isAnothersTask reports whether the output lines that match the pattern name another check's task, and not this one's.
// In a chain, only the last such line counts.
func (j *judgement) isAnothersTask(p *part, naming *pattern) bool {
	another := false
	for _, line := range slices.Backward(j.printed) {
		task, _ := naming.groups(line)
		if len(task) == 0 {
			continue
		}
		if slices.Contains(p.args, task[0]) {
			return false
		}
		if slices.ContainsFunc(j.parts, func(other *part) bool { return other != p && other.wrapper == p.wrapper && other.runsTask(task[0]) }) {
			another = !p.runsTask(task[0]) || slices.ContainsFunc(j.parts, func(other *part) bool { return slices.Contains(other.args, task[0]) })
			if p.ProvesPass {
				break
			}
		}
	}
	return another
}

// hasNoOwnSign reports whether every sign of a check's failure may be another check's.
func (j *judgement) hasNoOwnSign(p *part, failureSigns map[*part][]string) bool {
	return !slices.ContainsFunc(failureSigns[p], func(sign string) bool {
		return !slices.ContainsFunc(j.parts, func(other *part) bool { return other != p && slices.Contains(failureSigns[other], sign) })
	})
}

// settleChain settles the chain around the first check that failed: it was
// reached, so those that it waited for passed, and those that wait for it never ran.
func (j *judgement) settleChain(first int, lineFailed bool) {
	failed := j.parts[first]
	if lineFailed && failed.ProvesPass && failed.result.ExitCode == nil {
		failed.result.ExitCode, failed.result.FromOutput = j.Exit, false
	}
	for i, p := range j.parts {
		switch {
		case p.result.Outcome != timeline.OutcomeUnknown || p.mayHaveFailed:
		case i < first && p.ProvesPass && failed.mayHaveFailed && failed.Tail > 0:
			p.result.Outcome, p.result.FromOutput = timeline.OutcomePassed, true
		case i > first && failed.ProvesPass && lineFailed:
			p.skipped = true
		}
	}
}
