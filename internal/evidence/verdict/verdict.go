// Package verdict says what one run of a shell line shows about each check in
// it. The exit status decides where it can. Where a pipe or a chain hides it,
// the runner's own words do: a failure is believed from any part of the output,
// and a pass only from a closing verdict at an end that was kept.
//
// Start with [Judge]. To teach it a runner, add an entry to the table in
// runners.go, and real outputs to the top-level testdata/runners.
package verdict

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// maxWithin is how much is kept of the shell line around a check.
const maxWithin = 400

// Run is one run of a shell line.
type Run struct {
	Line shell.Line
	// Exit is nil if the line was not seen to finish.
	Exit   *int
	Output string

	// Project holds the project's files, for package.json and go.mod. It may be nil.
	Project fs.FS
	// Folder returns a check's folder in the project, and false if it tests other code.
	Folder func(shell.Check) (string, bool)
	// Redact takes the secrets out of a text.
	Redact func(string) string
}

// Result is what a run shows about one check. The Command is redacted, and has no Output.
type Result struct {
	Check   shell.Check
	Command timeline.Command
}

// Judge returns a result for each check of the line, except those that tested
// other code, were never reached, or are inexact and showed nothing.
func Judge(run Run) []Result {
	j := newJudgement(run)
	for _, p := range j.parts {
		j.readStatus(p)
	}
	j.assignFailure()
	var results []Result
	for _, p := range j.parts {
		if p.result.Outcome == timeline.OutcomeUnknown && !p.mayHaveFailed && !p.result.LineFailed && j.showsPass(p) {
			p.result.Outcome, p.result.FromOutput = timeline.OutcomePassed, true
		}
		j.retractDoubtfulPass(p)
		saysSomething := p.result.Outcome != timeline.OutcomeUnknown || p.result.LineFailed
		if p.inProject && !p.skipped && (saysSomething || !p.Inexact) {
			results = append(results, Result{p.Check, j.describe(p)})
		}
	}
	return results
}

// A judgement is the work of one call of Judge.
type judgement struct {
	Run
	parts []*part
	// printed is the output, and lines is the same without the labels that wrappers add.
	printed, lines []string
	// found remembers which patterns match a line of the output.
	found map[*pattern]bool
}

// A part is one check of the line, with what has been found about it so far.
type part struct {
	shell.Check
	program
	result timeline.Command
	// inProject is false for a check of another worktree's or project's code.
	inProject bool
	// mayHaveFailed is set if the output shows a failure that may be this check's.
	mayHaveFailed bool
	// skipped is set if an earlier failure kept it from running.
	skipped bool
}

func (p *part) asksForTests() bool {
	return slices.ContainsFunc(p.Tool, func(arg string) bool { return isOperand(arg) && strings.Contains(strings.ToLower(arg), "test") })
}

func newJudgement(run Run) *judgement {
	j := &judgement{Run: run, printed: plainLines(run.Output), found: map[*pattern]bool{}}
	j.lines = j.printed
	for _, check := range run.Line.Checks {
		if j.cdFailedBefore(check) {
			// Only a failure in the runner's own words can still be believed.
			check.Dir, check.Inexact, check.Tail, check.Status = "", true, 0, nil
			check.ProvesPass, check.ProvesFailure, check.ProvesRun = false, false, false
		}
		p := &part{Check: check, program: identify(check), result: timeline.Command{Outcome: timeline.OutcomeUnknown}}
		p.result.Dir, p.inProject = run.Folder(check)
		j.parts = append(j.parts, p)
	}
	if slices.ContainsFunc(j.parts, func(p *part) bool { return p.runner == nil }) {
		j.lines = withoutLabels(j.printed)
	}
	return j
}

// readStatus settles a check by the line's status, or by its own if the line printed that.
func (j *judgement) readStatus(p *part) {
	status, provesPass, provesFailure := j.Exit, p.ProvesPass, p.ProvesFailure
	if echoed := j.echoedStatus(p); echoed != nil {
		status, provesPass, provesFailure = echoed, true, true
	}
	switch {
	case status == nil:
	case *status == 0 && provesPass:
		p.result.Outcome, p.result.ExitCode = timeline.OutcomePassed, status
	case *status != 0 && provesFailure:
		p.result.Outcome, p.result.ExitCode = timeline.OutcomeFailed, status
	}
}

// echoedStatus returns the status in the only line that can be the check's "echo $?".
func (j *judgement) echoedStatus(p *part) (status *int) {
	if p.Status == nil || j.Exit == nil || *j.Exit != 0 {
		return nil
	}
	if same := slices.DeleteFunc(slices.Clone(j.Line.Echoes), func(e shell.Echo) bool { return e != *p.Status }); len(same) != 1 {
		return nil
	}
	for _, line := range j.printed {
		if number, ok := p.Status.Match(line); ok && status != nil {
			return nil
		} else if ok {
			status = &number
		}
	}
	return status
}

// retractDoubtfulPass takes back a pass that the output speaks against.
func (j *judgement) retractDoubtfulPass(p *part) {
	if p.result.Failing() {
		return
	}
	if j.testedNothing(p) {
		p.result.Outcome, p.result.FromOutput = timeline.OutcomeUnknown, false
		p.result.NoTests = j.isWhole(p) || p.runner != nil && !p.runner.perPackage // else tail may have cut the tests off
		return
	}
	mayIgnoreFailures := p.runner == nil || p.runner.mayExitZero
	explained := slices.ContainsFunc(j.parts, func(other *part) bool { return other.mayHaveFailed })
	if p.result.Outcome != timeline.OutcomePassed || !mayIgnoreFailures || explained {
		return
	}
	if j.runnersMatching(p, ownFailures) != nil || makeIgnored.matchesAny(j.printed) && !j.endsWithPass(p) {
		p.result.Outcome, p.result.FromOutput = timeline.OutcomeUnknown, false
	}
}

// testedNothing reports whether a check that was asked for tests ran none.
func (j *judgement) testedNothing(p *part) bool {
	if !p.asksForTests() && (p.runner == nil || p.runner.mayExitZero) {
		return false // a build needs none
	}
	if p.Tail == 0 && p.result.Outcome == timeline.OutcomeUnknown {
		return false // the tests may be in what was filtered out
	}
	return p.wrapper != nil && p.runsTask(makeSkipped.lastGroup(j.printed)) || ranNothing(p.runners(), j.lines)
}

// describe completes a part's result.
func (j *judgement) describe(p *part) timeline.Command {
	c := p.result
	c.Line, c.Inexact, c.Unfinished = j.Redact(p.Command), p.Inexact, j.Exit == nil
	c.Variant = variant(p.Command, j.Redact)
	if c.Variant == "" {
		c.Coverage = j.coverage(p)
	}
	if c.Inexact || c.LineFailed || strings.Contains(j.Line.Text, "git stash") {
		c.Within = prose.Clip(j.Redact(j.Line.Text), maxWithin)
	}
	if c.Failing() {
		among := j.runnersMatching(p, ownFailures)
		if among == nil {
			among = j.runnersMatching(p, diagnostics)
		}
		if among == nil && p.runner != nil {
			among = p.runners()
		}
		c.Failures = namedFailures(among, j.lines, j.Redact)
	}
	return c
}

// variant tells apart commands that redaction makes alike, and is empty for one
// without secrets. Two bytes do that, and are too few to find a secret by.
func variant(command string, redact func(string) string) string {
	if redact(command) == command {
		return ""
	}
	sum := sha256.Sum256([]byte(command))
	return hex.EncodeToString(sum[:2])
}
