package verdict

import (
	"slices"

	"github.com/stateport/stateport/timeline"
)

// A complaint chooses which of a runner's words about a failure to look for.
type complaint func(*runner) *pattern

func ownWords(r *runner) *pattern    { return r.failed }
func diagnostics(r *runner) *pattern { return r.diagnostic }

// complaining returns those of a check's runners that the output has such words of.
func (j *judgement) complaining(p *part, kind complaint) (found []*runner) {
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

// blame gives a failure that the status or the output shows to the check that
// it belongs to. If that may be one of several, they are all marked LineFailed.
func (j *judgement) blame() {
	open := slices.DeleteFunc(slices.Clone(j.parts), func(p *part) bool { return p.result.Outcome != timeline.OutcomeUnknown })
	if len(open) == 0 {
		return
	}
	signs := j.signs(ownWords)
	if len(signs) == 0 {
		signs = j.signs(diagnostics)
	}
	for _, p := range open {
		p.suspect = len(signs[p]) > 0
	}
	for _, p := range open {
		if p.suspect && !j.sharesAll(p, signs) {
			p.result.Outcome, p.result.FromOutput = timeline.OutcomeFailed, true
		}
	}
	lineFailed := j.Exit != nil && *j.Exit != 0
	if first := slices.IndexFunc(j.parts, func(p *part) bool { return p.result.Outcome == timeline.OutcomeFailed }); first >= 0 {
		j.inferAround(first, lineFailed)
		return
	}
	anySuspect := slices.ContainsFunc(open, func(p *part) bool { return p.suspect })
	// "go vet && go test | grep FAIL" exits 1 when all is well.
	blameStatus := lineFailed && !anySuspect && (*j.Exit != 1 || !j.Line.EndsWithSearch)
	blamed := false
	for _, p := range open {
		p.result.LineFailed = p.suspect || blameStatus && p.ProvesPass
		if p.result.LineFailed && lineFailed {
			p.result.ExitCode = j.Exit
		}
		p.skipped = blameStatus && blamed && !p.result.LineFailed
		blamed = blamed || p.result.LineFailed
	}
}

// signs returns, for each check that may have failed, the patterns that say so.
// Checks that have one in common cannot be told apart by it.
func (j *judgement) signs(kind complaint) map[*part][]string {
	signs := map[*part][]string{}
	for _, p := range j.parts {
		if p.result.Outcome == timeline.OutcomePassed {
			continue
		}
		reported := p.wrapper != nil && p.wrapper.failed.matchesAny(j.printed) && !j.isAnothersTask(p, p.wrapper.failed)
		if reported {
			signs[p] = []string{p.wrapper.failed.source}
		}
		if !reported && j.isCleared(p) {
			continue
		}
		for _, r := range j.complaining(p, kind) {
			signs[p] = append(signs[p], kind(r).source)
		}
	}
	return signs
}

// isCleared reports whether a wrapper that has reported no failure of its own
// shows that a runner's failure belongs to another check of the line.
func (j *judgement) isCleared(p *part) bool {
	if p.wrapper == nil || len(j.parts) == 1 {
		return false
	}
	if p.reports() && p.Tail > 0 {
		return true
	}
	// Of a chain, only the task that was started last can have failed.
	return p.ProvesPass && j.isAnothersTask(p, p.wrapper.started)
}

// isAnothersTask reports whether the lines that match name the task of another check, and not this one's.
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

// sharesAll reports whether every sign of a check's failure may be another check's.
func (j *judgement) sharesAll(p *part, signs map[*part][]string) bool {
	return !slices.ContainsFunc(signs[p], func(sign string) bool {
		return !slices.ContainsFunc(j.parts, func(other *part) bool { return other != p && slices.Contains(signs[other], sign) })
	})
}

// inferAround settles the chain around the first check that failed: it was
// reached, so those that it waited for passed, and those that wait for it never ran.
func (j *judgement) inferAround(first int, lineFailed bool) {
	culprit := j.parts[first]
	if lineFailed && culprit.ProvesPass && culprit.result.ExitCode == nil {
		culprit.result.ExitCode, culprit.result.FromOutput = j.Exit, false
	}
	for i, p := range j.parts {
		switch {
		case p.result.Outcome != timeline.OutcomeUnknown || p.suspect:
		case i < first && p.ProvesPass && culprit.suspect && culprit.Tail > 0:
			p.result.Outcome, p.result.FromOutput = timeline.OutcomePassed, true
		case i > first && culprit.ProvesPass && lineFailed:
			p.skipped = true
		}
	}
}
