package dashboard

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/timeline"
)

const (
	// mostUnfolded is how much of a list is in view at first. The rest is on the page too, folded.
	mostUnfolded = 6
	mostHistory  = 30
	// longestLine bounds a text that stands for something which can be read whole elsewhere.
	longestLine = 240
)

// view is what the template sees. Its texts are redacted.
type view struct {
	Project, Branch, Time string
	// IsEmpty says that nothing is recorded.
	IsEmpty bool
	Threads list[thread]
	// LatestWork is set if no thread is open and the latest port is unfinished.
	LatestWork *thread

	Goal, Phase string
	Progress    project.Progress
	// GoalsDone counts the goals that were reached, for when none is open.
	GoalsDone int
	// Next is the next step, and NextNote says where it comes from. NextTask is the id of its task, if any.
	Next, NextNote, NextTask, Focus string
	// NextHint is the command that gives the card a step, for the work named in NextFor if several threads are open.
	NextHint, NextFor string
	// Elsewhere is the branch of the latest port, if that is not this one.
	Elsewhere string
	Counts    project.Counts
	// Failing counts the checks that are.
	Failing int

	Overdue                        list[record]
	Tasks                          []list[record]
	Goals, Risks, Questions, Rules list[record]
	Maps                           list[diagram]
	Decisions, Failures            list[entry]
	Checks, History                list[entry]
	Findings                       []findingGroup
	Ports                          list[portGroup]
}

// list is some items under a heading. Those in Folded are out of view until they are asked for.
type list[T any] struct {
	ID, Heading   string
	Shown, Folded []T
	// FoldLabel names the folded items, if "more" does not.
	FoldLabel string
}

// Total counts the items.
func (l list[T]) Total() int { return len(l.Shown) + len(l.Folded) }

// newList describes the items, and folds all but the first few.
func newList[S, T any](id, heading string, items []S, unfolded int, describe func(S) T) list[T] {
	described := make([]T, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	unfolded = min(unfolded, len(items))
	return list[T]{ID: id, Heading: heading, Shown: described[:unfolded], Folded: described[unfolded:]}
}

// entry is a check or an event.
type entry struct {
	Label, Text, Why, Note, Link string
	IsCommand                    bool
	// Failures name the tests that failed.
	Failures []string
}

func (r *reader) line(s string) string { return r.redact.Text(s, longestLine) }

func (r *reader) time(t time.Time) string {
	now := r.engine.Now()
	t = t.In(now.Location())
	if t.Year() != now.Year() {
		return t.Format("2 Jan 2006")
	}
	return t.Format("2 Jan 15:04")
}

func (r *reader) projectName() string { return filepath.Base(r.engine.Store.Root()) }

func (r *reader) view() *view {
	v := &view{
		Project: r.redact.Name(r.projectName()), Branch: r.redact.Name(r.branch), Time: r.engine.Now().Format("2 Jan 2006, 15:04 MST"),
		IsEmpty: len(r.History.Events()) == 0,
		Goal:    r.line(r.Goal), Phase: r.line(r.Phase), Progress: r.GoalProgress(), Counts: r.Counts,
		Ports: r.ports(), Maps: r.maps(), Findings: r.findings(),
		Checks:    newList("checks", "Checks", r.Checks, mostUnfolded, r.check),
		Decisions: r.marks("decisions", "Decisions", timeline.Decision, r.State.Decisions),
		Failures:  r.marks("failures", "Tried and given up", timeline.Failed, r.State.Failures),
		History:   newList("history", "Recent history", r.recentMarks(), mostUnfolded, r.event),
	}
	for _, check := range r.Checks {
		if check.State == capsule.Failing {
			v.Failing++
		}
	}
	r.addThreads(v)
	r.addNextStep(v)
	r.addRecords(v)
	return v
}

func (r *reader) addNextStep(v *view) {
	v.Next = r.redact.Whole(r.Next)
	switch {
	case r.Task != nil:
		v.NextTask, v.NextNote = r.Task.Event.ID, "The task that ranks first"
		if r.Task.Status == timeline.InProgress {
			v.NextNote = "The task in progress"
		}
	case r.Step != nil:
		v.NextNote = "Recorded " + r.time(r.Step.CreatedAt)
	}
	v.NextHint = `stateport add task "…"`
	if p := r.State.Port; p != nil && p.Status == timeline.Active {
		v.NextHint = `stateport mark -t next "…"`
		if slices.ContainsFunc(r.History.Ports(), func(other *timeline.Port) bool { return other != p && other.Status == timeline.Active && !other.Notes }) {
			v.NextHint, v.NextFor = "stateport --port "+p.ID+` mark -t next "…"`, r.line(r.State.Title)
		}
	}
	if r.Counts.InProgress > 0 && r.Focus != r.Next {
		v.Focus = r.line(r.Focus)
	}
	if p := r.State.Port; p != nil && r.engine.Repo != nil && p.Branch != "" && p.Branch != r.branch {
		v.Elsewhere = r.redact.Name(p.Branch)
	}
}

func (r *reader) check(check capsule.Check) entry {
	run := check.Event
	notes := []string{r.time(run.CreatedAt)}
	if run.Command != nil && run.Command.Dir != "" {
		notes = append(notes, "in "+run.Command.Dir)
	}
	if check.FailedSince != "" {
		notes = append(notes, "failed since it passed: "+check.FailedSince)
	} else if check.State == capsule.Stale {
		notes = append(notes, "changed since it passed: "+page.Names(check.ChangedFiles))
	}
	if run.Shared {
		notes = append(notes, "shared")
	}
	shown := entry{Label: string(check.State), Text: r.line(check.Command), IsCommand: run.Command != nil, Note: r.line(strings.Join(notes, " · ")), Link: r.eventLink(run)}
	if check.State == capsule.Failing {
		for _, failure := range run.Command.Failures {
			shown.Failures = append(shown.Failures, r.line(failure))
		}
	}
	return shown
}

// marks lists all the decisions or failures, newest first: those that stand, and then those that no longer do.
func (r *reader) marks(id, heading string, t timeline.Type, standing []*timeline.Event) list[entry] {
	all := slices.Clone(standing)
	slices.Reverse(all)
	for _, e := range slices.Backward(r.History.Events()) {
		if e.Type == t && e.Command == nil && !e.Forgotten && r.State.RetiredBy(e) != nil {
			all = append(all, e)
		}
	}
	return newList(id, heading, all, min(len(standing), mostUnfolded), func(e *timeline.Event) entry {
		shown := r.event(e)
		shown.Text, shown.Why = r.redact.Whole(e.Text), r.redact.Whole(e.Why)
		if r.State.RetiredBy(e) != nil {
			shown.Label = "retired"
		}
		return shown
	})
}

// recentMarks returns the newest of what was recorded on purpose, newest first.
func (r *reader) recentMarks() (events []*timeline.Event) {
	for _, e := range slices.Backward(r.History.Events()) {
		if len(events) == mostHistory {
			break
		}
		t := e.Type
		onPurpose := t.IsMark() || t.IsRecord() || t == timeline.Update || t == timeline.Change || t == timeline.Undo
		if onPurpose && !e.Forgotten && e.Command == nil && e.Claim != timeline.Inferred {
			events = append(events, e)
		}
	}
	return events
}

func (r *reader) event(e *timeline.Event) entry {
	note := r.time(e.CreatedAt) + " · " + r.redact.Writer(e)
	if p := r.History.Port(e.PortID); !p.Notes && page.Branch(p) != "" && p.Branch != r.branch {
		note += " · on " + r.redact.Name(page.Branch(p))
	}
	if e.Shared {
		note += " · shared"
	}
	text := e.Text
	if e.Type == timeline.Map { // the whole of it is on the page already
		text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	}
	return entry{Label: string(e.Type), Text: r.redact.Name(text), Note: note, Link: r.eventLink(e)}
}
