package capsule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// checks splits the checks into those that need attention and the rest, each latest first.
func (d *draft) checks() (doubtful, others *group) {
	byState := map[CheckState][]Check{}
	for _, c := range slices.Backward(d.present.Checks) {
		if !isRedundant(c, byState) {
			byState[c.State] = append(byState[c.State], c)
		}
	}
	var rest []line
	for _, c := range byState[Fresh] {
		rest = append(rest, d.check(c))
	}
	if unknown := byState[Unknown]; len(unknown) == 1 {
		rest = append(rest, d.check(unknown[0]))
	} else if len(unknown) > 1 {
		rest = append(rest, line{clipped: unknownChecks(unknown, 3), full: unknownChecks(unknown, 12)})
	}
	for _, c := range byState[Claimed] {
		rest = append(rest, d.check(c))
	}
	return each(checksSection, essential, slices.Concat(byState[Failing], byState[Stale]), d.check),
		lines(checksSection, supporting, rest...)
}

// isRedundant reports whether a later check says all that this one would: it is another
// part of the same failed line, or a fresh pass of more than this one tested.
func isRedundant(c Check, later map[CheckState][]Check) bool {
	command := c.Event.Command
	if command == nil || c.State == Fresh {
		return false
	}
	if c.State == Failing {
		return command.LineFailed && slices.ContainsFunc(later[Failing], func(other Check) bool {
			return other.Event.Command.LineFailed && other.Event.Command.Within == command.Within
		})
	}
	return slices.ContainsFunc(later[Fresh], func(other Check) bool { return other.Event.Files == nil && other.Event.Command.Covers(command) })
}

func (d *draft) check(c Check) line {
	e, opening := c.Event, "- "+strings.ToUpper(string(c.State))+" "
	if e.Command == nil {
		return quote(opening+`"`, e.Text, `": said, not seen.`+aside(d.origin(e)), itemClip)
	}
	labels := d.origin(e)
	if e.Machine != "" {
		labels = append(labels, "seen on "+short(e.Machine))
	}
	text := opening + checkName(e.Command) + " " + verdict(c) + aside(labels)
	if c.State == Failing && !e.Shared {
		text += d.failedBefore(c)
	}
	switch command := e.Command; {
	case c.State != Failing:
	case command.Failures != nil:
		return line{clipped: text + failedTests(command.Failures, 2, 160), full: text + failedTests(command.Failures, 5, 240)}
	case command.Output != "":
		return line{clipped: text + " Output: " + prose.Code(gist(command.Output, 160)), full: text + " Output: " + prose.Code(gist(command.Output, 400))}
	}
	return plain(text)
}

// failedBefore says whether a failure is this work's doing, as far as earlier runs of the check show.
func (d *draft) failedBefore(c Check) string {
	failure := c.Event
	switch {
	case c.Stashed != nil && c.Stashed.Command.Outcome == timeline.OutcomePassed:
		return " It passed with the changes stashed."
	case c.Stashed != nil && c.Stashed.Command.Failing():
		if hasNewFailures(failure.Command, c.Stashed.Command) {
			return " It also failed with the changes stashed, but not in all these tests."
		}
		return " It also failed with the changes stashed."
	case len(d.state.Subject) == 0:
		return ""
	case d.precedesWork(failure):
		return " That was before this work changed anything."
	}
	for run := range d.state.RunsBefore(failure) {
		failing, passed := run.Command.Failing(), run.Command.Outcome == timeline.OutcomePassed
		switch {
		case passed && d.precedesWork(run):
			return " It passed before this work."
		case passed:
			return " It passed earlier in this work."
		case failing && d.precedesWork(run):
			if hasNewFailures(failure.Command, run.Command) {
				return " It already failed before this work, but not in all these tests."
			}
			return " It already failed before this work."
		}
	}
	return ""
}

// precedesWork reports whether a run came before the work began, or before its first change to the code.
func (d *draft) precedesWork(run *timeline.Event) bool {
	began := d.state.Subject[0].Events
	if began[0].After(run) {
		return true
	}
	if slices.ContainsFunc(d.state.Touches, func(edit *timeline.Event) bool { return len(edit.Files) > 0 && run.After(edit) }) {
		return false
	}
	// A person's edits and some of the shell's leave no event, but they show in the snapshots.
	hasTree := func(e *timeline.Event) bool { return e.Snapshot != nil && e.Snapshot.Tree != "" }
	first := slices.IndexFunc(began, hasTree)
	return first < 0 && run.Author != "" || first >= 0 && hasTree(run) && run.Snapshot.Tree == began[first].Snapshot.Tree
}

// hasNewFailures reports whether a run names a failed test that an earlier one, which named its own, does not.
func hasNewFailures(run, earlier *timeline.Command) bool {
	return earlier.Failures != nil && slices.ContainsFunc(run.Failures, func(failure string) bool {
		name, _, _ := strings.Cut(failure, ": ")
		return !slices.ContainsFunc(earlier.Failures, func(old string) bool { return old == name || strings.HasPrefix(old, name+": ") })
	})
}

// checkName gives the whole shell line of a check that cannot be understood without it.
func checkName(c *timeline.Command) string {
	if c.Within != "" {
		return prose.Code(c.Within)
	}
	if c.Dir != "" {
		return prose.Code(c.Line) + " in " + prose.Text(c.Dir)
	}
	return prose.Code(c.Line)
}

func failedTests(failures []string, most, bytes int) string {
	var shown []string
	for _, failure := range failures[:min(most, len(failures))] {
		shown = append(shown, prose.Code(prose.Clip(failure, bytes)))
	}
	if len(failures) > most {
		shown = append(shown, "and more")
	}
	return " Failed: " + strings.Join(shown, ", ")
}

// unknownChecks gives one line to all the checks that prove nothing, and names at most so many for each reason.
func unknownChecks(checks []Check, most int) string {
	var reasons []string
	names := map[string][]string{}
	for _, c := range checks {
		reason := whyUnknown(c.Event)
		if names[reason] == nil {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], checkName(c.Event.Command))
	}
	var clauses []string
	for _, reason := range reasons {
		shown := strings.Join(names[reason][:min(most, len(names[reason]))], ", ")
		if more := len(names[reason]) - most; more > 0 {
			shown += fmt.Sprintf(" and %d more", more)
		}
		if len(names[reason]) > 1 {
			reason = strings.Replace(reason, "its result was", "their results were", 1)
		}
		clauses = append(clauses, shown+" "+reason)
	}
	return "- UNKNOWN " + strings.Join(clauses, "; ") + "."
}

func whyUnknown(run *timeline.Event) string {
	switch c := run.Command; {
	case c.NoTests:
		return "ran no tests"
	case c.Outcome == timeline.OutcomePassed:
		return "passed earlier, but the code may have changed since"
	case c.ExitCode != nil && *c.ExitCode != 0: // as earlier releases recorded the parts of a failed line
		return fmt.Sprintf("ran in a line that exited %d", *c.ExitCode)
	case c.Unfinished && run.Claim != timeline.Confirmed: // no hook saw it, so it may still have waited for approval
		return "may not have run: its result was not seen"
	}
	return "ran, but its result was not seen"
}

func verdict(c Check) string {
	command := c.Event.Command
	changed := "the code has changed"
	if len(c.ChangedFiles) == 1 {
		changed = prose.Text(c.ChangedFiles[0]) + " has changed"
	} else if len(c.ChangedFiles) > 1 {
		changed = prose.List(c.ChangedFiles, 3) + " have changed"
	}
	source := ""
	if command.FromOutput {
		source = " (read from its output)"
	}
	switch {
	case c.State == Failing:
		failed := "failed" + source
		if command.ExitCode != nil {
			failed = fmt.Sprintf("exited %d", *command.ExitCode)
		}
		if c.SameCode != nil && !*c.SameCode {
			return failed + "; " + changed + " since."
		}
		return failed + "."
	case c.State == Unknown || c.SameCode == nil:
		return whyUnknown(c.Event) + "."
	case c.FailedSince != "":
		return "passed" + source + ", but " + prose.Code(c.FailedSince) + " has failed since. Run it again."
	case !*c.SameCode && c.State == Stale:
		return "passed" + source + ", but " + changed + ". Run it again."
	case !*c.SameCode:
		return "is said to have passed, but " + changed + "."
	case c.State == Claimed:
		return "is said to have passed on this same code."
	}
	return "passed on this code" + source + "."
}

// gist picks the lines of a failed command's output that most likely say why.
func gist(output string, bytes int) string {
	var all, telling []string
	for line := range strings.Lines(output) {
		if line = strings.Join(strings.Fields(line), " "); line == "" {
			continue
		}
		all = append(all, line)
		if containsAny(strings.ToLower(line), []string{"fail", "error", "panic", "assert", "expect", "want", "got "}) {
			telling = append(telling, line)
		}
	}
	if whole := strings.Join(all, " | "); len(whole) <= bytes {
		return whole
	}
	if telling == nil {
		telling = all[max(0, len(all)-2):]
	}
	return prose.Clip(strings.Join(telling, " | "), bytes)
}
