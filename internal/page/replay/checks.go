package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/timeline"
)

const (
	// mostComparisons bounds the times that a pass is compared with later code. The newest go first.
	mostComparisons = 1000
	// mostFolds bounds the times that the history is folded to settle whether a pass was still fresh.
	mostFolds = 50
	// passed is the state of a pass that cannot be compared with the code, such as an imported one.
	passed capsule.CheckState = "passed"
)

// urgency is lowest for the state that most needs attention.
func urgency(state capsule.CheckState) int {
	return slices.Index([]capsule.CheckState{capsule.Failing, capsule.Stale, capsule.Fresh, passed, capsule.Unknown, capsule.Claimed}, state)
}

// segment is a part of a run's span during which the code stayed the same.
type segment struct {
	timeline.Span
	code codeState
	// skipped says that it is past mostComparisons, and so covers the rest of the span.
	skipped bool
	// needsFold says that an edit or a failure has come since the run, which comparing snapshots may not show.
	needsFold bool
}

// segments cuts each pass's span wherever the code changed. A run's segments follow each other, newest first.
func (in Input) segments(runs []timeline.Span, code []codeState) (all []segment) {
	slices.Reverse(runs)
	slices.SortStableFunc(runs, func(a, b timeline.Span) int { return b.To - a.To })
	var edits []int
	for i, e := range in.Port.Events {
		if e.Type == timeline.Edit && e.Files != nil {
			edits = append(edits, i)
		}
	}
	left := mostComparisons
	for _, run := range runs {
		switch {
		case !isPass(run.Event):
			all = append(all, segment{Span: run})
		case run.Event.Snapshot == nil:
			// With no code to compare, as after an import, the first edit is all that is known.
			if next, _ := slices.BinarySearch(edits, run.From+1); next < len(edits) && edits[next] < run.To {
				after := timeline.Span{Event: run.Event, From: edits[next], To: run.To}
				all = append(all, segment{Span: after, code: codeState{edited: in.Port.Events[after.From].Files}})
				run.To = after.From
			}
			all = append(all, segment{Span: run})
		default:
			for run.To > run.From && left > 0 {
				s := segment{Span: run, code: code[run.To-1]}
				s.From = max(s.code.since, run.From)
				s.needsFold = s.code.editsAndFailures > code[run.From].editsAndFailures || run.From == 0
				if run.Event.Snapshot.Tree != s.code.tree || s.From > run.From {
					left--
				}
				all = append(all, s)
				run.To = s.From
			}
			if run.To > run.From {
				all = append(all, segment{Span: run, skipped: true})
			}
		}
	}
	return all
}

func isPass(e *timeline.Event) bool {
	return e.Command != nil && e.Command.Outcome == timeline.OutcomePassed && !e.Command.Failing()
}

// judge says what each run showed about the code while it was the latest, in order of time.
func (in Input) judge(ctx context.Context, runs []timeline.Span, code []codeState) (checks []*panelItem) {
	parts := in.segments(runs, code)
	comparisons := make([]evidence.Comparison, len(parts))
	for i, part := range parts {
		comparisons[i] = evidence.Comparison{Run: part.Event, Tree: part.code.tree}
	}
	folds := 0
	for i, verdict := range in.Code.JudgeAll(ctx, comparisons) {
		verdict = afterEdits(verdict, parts[i].code.edited)
		mayDiffer := verdict.State == capsule.Fresh && parts[i].code.mayDiffer
		if mayDiffer {
			verdict.State = capsule.Unknown
		} else if verdict.State == capsule.Fresh && parts[i].needsFold {
			folds++
			if folds <= mostFolds {
				verdict = in.judgeAsCapsule(ctx, parts[i].Span)
			} else {
				verdict.State, parts[i].skipped = capsule.Unknown, true
			}
		}
		item := in.item(parts[i].Span)
		item.Text, item.State, item.Note = in.Redact.Text(verdict.Command, longestItem), verdict.State, in.Redact.Name(explain(verdict))
		if verdict.State == capsule.Unknown && isPass(verdict.Event) {
			item.State = passed
		}
		if item.State == passed && parts[i].skipped {
			item.Note = "Too far back to compare with the code."
		} else if mayDiffer {
			item.Note = "A command has run since, and no snapshot shows what it changed."
		}
		if last := len(checks) - 1; last >= 0 && checks[last].event == item.event && checks[last].State == item.State && checks[last].Note == item.Note {
			checks[last].From = item.From
		} else {
			checks = append(checks, item)
		}
	}
	slices.SortStableFunc(checks, func(a, b *panelItem) int { return cmp.Compare(a.From, b.From) })
	return checks
}

// judgeAsCapsule gives the verdict of a capsule frozen at the end of a span. That knows
// of edits to ignored files and of related failures, and costs a fold.
func (in Input) judgeAsCapsule(ctx context.Context, span timeline.Span) capsule.Check {
	at := in.Port.Events[span.To-1]
	state := in.History.Fold(timeline.View{Port: in.Port, From: at})
	return in.Code.At(cmp.Or(state.Code, at).Snapshot).Judge(ctx, state, span.Event)
}

// afterEdits makes a pass stale if files that it covers were edited after the snapshot it was compared with.
func afterEdits(check capsule.Check, edited []string) capsule.Check {
	if check.State != capsule.Fresh && (check.State != capsule.Unknown || !isPass(check.Event)) {
		return check
	}
	for _, file := range edited {
		if scope := check.Event.Files; scope == nil || slices.ContainsFunc(scope, func(dir string) bool { return snapshot.Within(file, dir) }) {
			check.State, check.ChangedFiles = capsule.Stale, append(check.ChangedFiles, file)
		}
	}
	return check
}

func explain(check capsule.Check) string {
	c := check.Event.Command
	switch {
	case check.FailedSince != "":
		return "Since it passed, this failed on the same code: " + check.FailedSince
	case check.State == capsule.Stale:
		return "Changed since it passed: " + page.Names(check.ChangedFiles)
	case check.State == capsule.Claimed:
		return "Said to pass; no run was seen here."
	case check.State == capsule.Unknown && c.Outcome == timeline.OutcomePassed:
		return "The code that it ran on is not known."
	case check.State == capsule.Unknown && c.NoTests:
		return "It ran no tests."
	case check.State == capsule.Unknown:
		return "Its result was not seen."
	case c.LineFailed:
		return "Part of a line that failed: " + c.Within
	case c.Failures != nil:
		return strings.Join(c.Failures, "; ")
	case c.Dir != "":
		return "In " + c.Dir
	}
	return ""
}
