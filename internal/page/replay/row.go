package replay

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	mostFiles    = 20
	longestError = 200
)

// row is one event.
type row struct {
	EventID, ID, Type, Author, Claim, Time string
	Text, Why                              string
	// Remark is how a command ended, how a prompt came, or what became of the event.
	Remark            string
	Withdrawn, Undone bool
	// RepeatsTitle marks the event that opens an automatic port, which says nothing that the heading does not.
	RepeatsTitle bool
	Files        []string
	MoreFiles    int

	// IsSpeech is for what is set as a message, and IsLong for one that is shown short until it is asked for.
	IsSpeech, IsLong, BeginsTurn bool
	// Prose takes the place of Text for an agent's words. Answers is what a prompt responds to.
	Prose   template.HTML
	Answers string

	IsCommand, Failed bool
	// FailingLines are those of Output that tell of the failure, if that is not all of them.
	Output, FailingLines string
	// Error is the one line that says most about a failure.
	Error string
	// FailedTests are as the runner named them, even where the output that was kept has lost them.
	FailedTests []string

	placedDiff
	// Code says why there is no diff: "same", "edited" if no snapshot holds an edit, or "" if the code was not looked at.
	Code string
}

// HasMore reports whether there is more to the event than its line.
func (r *row) HasMore() bool {
	return r.Why != "" || r.Output != "" || r.FailedTests != nil || r.Files != nil || r.HoldsDiff
}

func (c *conversation) row(i int) *row {
	e := c.Port.Events[i]
	r := &row{
		EventID: e.EventID, ID: e.ID, Type: c.typeOf(e), Author: c.writer(i), Claim: c.Redact.Name(string(e.Claim)),
		Time: e.CreatedAt.In(c.Zone).Format("15:04"), Why: c.Redact.Whole(e.Why), Remark: c.Redact.Name(c.remark(e)),
		RepeatsTitle: i == 0 && e.Claim == timeline.Inferred && c.turns != nil,
		Withdrawn:    c.State.Withdrawn(e), MoreFiles: max(len(e.Files)-mostFiles, 0), placedDiff: c.diffs.place(c.changes[i]),
		Undone: c.History.UndoneBy(e) != nil,
	}
	switch {
	case e.Forgotten:
		r.Text = "(forgotten)"
	case e.Type == timeline.Handoff && c.isFinished():
		r.Text = "The work is finished."
	case e.Command != nil:
		r.IsCommand, r.Failed = true, failed(e)
		r.Text, r.Output = c.Redact.Whole(e.Command.Line), c.Redact.Whole(e.Command.Output)
		if r.Failed {
			r.FailingLines = failingLines(r.Output)
			r.Error = prose.Clip(firstError(r.Output), longestError)
		}
		for _, test := range e.Command.Failures {
			r.FailedTests = append(r.FailedTests, c.Redact.Name(test))
		}
	case e.Type == timeline.Prompt || e.Type == timeline.Plan:
		r.IsSpeech, r.IsLong, r.BeginsTurn = true, isLong(e.Text), beginsTurn(e)
		r.Text, r.Answers = c.Redact.Whole(e.Text), c.Redact.Whole(e.Answers)
	case e.Type.IsSpeech():
		r.IsSpeech, r.IsLong, r.Prose = true, isLong(e.Text), c.Redact.Markdown(e.Text)
	default:
		r.Text = c.Redact.Whole(e.Text)
	}
	for _, path := range e.Files[:len(e.Files)-r.MoreFiles] {
		if e.Type != timeline.Edit || !strings.Contains(e.Text, path) {
			r.Files = append(r.Files, c.Redact.Name(path))
		}
	}
	switch {
	case r.Diff != nil:
	case c.code[i].hasSnapshot:
		r.Code = "same"
	case e.Type == timeline.Edit:
		r.Code = "edited"
	}
	return r
}

func isLong(text string) bool {
	const mostLines, columns = 20, 90
	lines := 0
	for line := range strings.Lines(text) {
		lines += 1 + len(line)/columns
	}
	return lines > mostLines
}

func (in Input) typeOf(e *timeline.Event) string {
	if e.Type == timeline.Handoff && in.isFinished() {
		return string(timeline.Done)
	}
	return in.Redact.Name(string(e.Type))
}

func (in Input) remark(e *timeline.Event) string {
	var remarks []string
	switch {
	case e.Command != nil:
		remarks = append(remarks, ending(e.Command))
	case e.ResetsAt != nil:
		remarks = append(remarks, "the limit resets on "+e.ResetsAt.In(in.Zone).Format("2 Jan 15:04"))
	case e.Via == timeline.ViaMeanwhile:
		remarks = append(remarks, "typed while the agent worked")
	case e.Via == timeline.ViaRefusal:
		remarks = append(remarks, "refusing a step")
	case e.Via == timeline.ViaForm:
		remarks = append(remarks, "answering a question")
	case e.Type == timeline.Proposal:
		remarks = append(remarks, "proposes a plan")
	case e.Type == timeline.Summary:
		remarks = append(remarks, "sums up the conversation so far")
	case e.Type == timeline.Plan:
		remarks = append(remarks, "plans")
	}
	if by := in.State.RetiredBy(e); by != nil && by.Update == nil {
		remarks = append(remarks, "later superseded")
	} else if by != nil {
		remarks = append(remarks, "later retired")
	}
	return strings.Join(remarks, ", ")
}

// ending says how a command ended: "failed, exit 1 after 2.5s".
func ending(c *timeline.Command) string {
	words := string(c.Outcome)
	switch {
	case c.LineFailed:
		words = "part of a line that failed"
	case c.Refused:
		words = "stopped by the user"
	case c.Unfinished:
		words = "not seen to end"
	case c.NoTests:
		words = "ran no tests"
	case c.Outcome == timeline.OutcomeUnknown:
		words = "result unknown"
	}
	if c.ExitCode != nil && *c.ExitCode != 0 {
		words += fmt.Sprintf(", exit %d", *c.ExitCode)
	}
	if took := (time.Duration(c.DurationMS) * time.Millisecond).Round(100 * time.Millisecond); took > 0 {
		words += " after " + took.String()
	}
	return words
}

type tally struct {
	Name  string
	Count int
}

// tallies counts the events by name, the commonest first.
func tallies(events int, name func(i int) string) (all []tally) {
	counts := map[string]int{}
	for i := range events {
		counts[name(i)]++
	}
	for name, count := range counts {
		all = append(all, tally{name, count})
	}
	slices.SortFunc(all, func(a, b tally) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return all
}
