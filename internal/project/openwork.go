package project

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Failing is the need of work that nobody is at, and whose check failed when it last ran.
const Failing timeline.ThreadState = "failing"

// needs are in the order in which they call for the person.
var needs = []struct {
	state   timeline.ThreadState
	heading string
	colour  term.Colour
}{
	{timeline.CutOff, "Cut off", term.Red},
	{timeline.AwaitsAnswer, "Waiting for your answer", term.Yellow},
	{Failing, "Failing", term.Red},
	{timeline.Running, "Running", term.Cyan},
	{timeline.HasNextStep, "Left with a next step", term.Bold},
	{timeline.Resting, "Open", term.Bold},
}

// OpenWork is the open work of all the projects.
type OpenWork struct {
	// Items are in the order of their needs, and then newest first.
	Items    []Work    `json:"items"`
	Projects int       `json:"projects"`
	Problems []Problem `json:"problems,omitempty"`

	now time.Time
}

// Work is one thread. Its Dir is the whole path of its worktree, and its commands run from any folder.
type Work struct {
	Origin
	capsule.Thread
	// Need is its State, or Failing.
	Need timeline.ThreadState `json:"need"`
	// FailingChecks are the commands that failed in it, and have not passed since.
	FailingChecks []string `json:"failing,omitempty"`
	// ResetsAt is when its agent can work again, if a usage limit has yet to reset.
	ResetsAt *time.Time `json:"resets_at,omitempty"`
}

// Status lists the open work, with what needs the person first.
func (w Everywhere) Status(ctx context.Context) (*OpenWork, error) {
	answers, problems, err := askEach(w, func(e *engine.Engine) ([]Work, error) { return openWork(ctx, e) })
	all := &OpenWork{Items: []Work{}, Projects: len(answers), Problems: problems, now: w.Options.Now()}
	for _, one := range answers {
		for _, work := range one.answer {
			work.Origin = one.Origin
			all.Items = append(all.Items, work)
		}
	}
	slices.SortStableFunc(all.Items, func(a, b Work) int { return cmp.Or(a.urgency()-b.urgency(), b.At.Compare(a.At)) })
	return all, err
}

func (w Work) urgency() int {
	for i, need := range needs {
		if need.state == w.Need {
			return i
		}
	}
	return len(needs)
}

// openWork returns a project's open threads, and those that were committed with a check failing.
func openWork(ctx context.Context, e *engine.Engine) (all []Work, err error) {
	history, err := e.Read(engine.Scope{Unrecorded: true})
	if err != nil {
		return nil, err
	}
	threads := e.Threads(history)
	failing, err := failingChecks(ctx, e, history, threads)
	if err != nil {
		return nil, err
	}
	for _, t := range threads {
		work, state := Work{Need: t.State}, t.State
		if !t.Aside {
			work.FailingChecks = failing[t.Port.ID]
		}
		if work.FailingChecks != nil && !slices.Contains([]timeline.ThreadState{timeline.CutOff, timeline.AwaitsAnswer, timeline.Running}, state) {
			work.Need, t.State = Failing, timeline.Resting // which is open, and so is listed
		}
		for _, work.Thread = range engine.Listed(e, []timeline.Thread{t}) {
			work.State, work.Dir = state, cmp.Or(e.Code.WorktreeDir(t.Port), e.Store.Root())
			work.Command, work.TakeUp = shell.Quote([]string{"stateport", "-C", work.Dir, "capsule", work.PortID}), ""
			if back := history.BackAt(work.Agent); back != nil && back.After(e.Now()) {
				work.ResetsAt = back
			}
			all = append(all, work)
		}
	}
	return all, nil
}

// failingChecks returns the checks that each thread has left failing, by the id of its newest port.
// A later run on the same branch and worktree overrules a failure, so it folds at the newest thread of each.
func failingChecks(ctx context.Context, e *engine.Engine, history *timeline.History, threads []timeline.Thread) (map[string][]string, error) {
	type place struct{ worktree, branch string }
	failing, failedAt := map[string][]string{}, map[place][]*timeline.Event{}
	for _, t := range threads {
		lineage := history.Lineage(t.Port)
		if t.State == timeline.Finished || t.Aside || !slices.ContainsFunc(lineage, func(p *timeline.Port) bool { return p.Activity.FailedCheck }) {
			continue
		}
		at := place{t.Port.Worktree, t.Port.Branch}
		failed, known := failedAt[at]
		if !known {
			state, err := e.Fold(engine.Place{Port: t.Port.ID}, engine.Scope{Unrecorded: true})
			if err != nil {
				return nil, err
			}
			failed = failedRuns(ctx, e, state)
			failedAt[at] = failed
		}
		for _, run := range failed {
			line := run.Command.Line
			if run.Command.LineFailed {
				line = run.Command.Within
			}
			if slices.Contains(lineage, history.Port(run.PortID)) && !slices.Contains(failing[t.Port.ID], line) {
				failing[t.Port.ID] = append(failing[t.Port.ID], line)
			}
		}
	}
	return failing, nil
}

// failedRuns returns the state's checks that failed. Where its code is checked out, it leaves out those that status does.
func failedRuns(ctx context.Context, e *engine.Engine, state *timeline.State) []*timeline.Event {
	passed := func(run *timeline.Event) bool { return run.Command == nil || !run.Command.Failing() }
	failed := slices.DeleteFunc(slices.Clone(state.Checks), passed)
	if len(failed) == 0 || state.Port == nil {
		return failed
	}
	there, err := e.In(cmp.Or(e.Code.WorktreeDir(state.Port), e.Store.Root()))
	if err != nil || there.Branch() != state.Port.Branch {
		return failed
	}
	current, _ := there.Code.Current(ctx) // without the code none is left out
	failed = nil
	for _, check := range current.Checks(ctx, state, e.Now()) {
		if !passed(check.Event) {
			failed = append(failed, check.Event)
		}
	}
	return failed
}

// Describe says in a line who was at the work, how that ended, on which branch, and when a spent agent is back.
func (w Work) Describe(now time.Time) string {
	t := w.Thread
	t.Dir = ""
	if t.Branch == "main" || t.Branch == "master" {
		t.Branch = ""
	}
	return term.Line(layout.Join(", ", t.Describe(now, ""), prose.Back(w.ResetsAt, now)))
}

// Remark returns what the person most needs to know of the work: its question, its failing check or its next step.
func (w Work) Remark() string {
	switch {
	case w.Need == timeline.AwaitsAnswer:
		return "Asks: " + layout.Clip(w.Question, 2*layout.Long)
	case w.FailingChecks != nil:
		return "Failing: " + layout.Clip(prose.List(w.FailingChecks, 2), layout.Long)
	case w.Next != "":
		return "Next: " + layout.Clip(w.Next, layout.Long)
	}
	return ""
}

// Print gives the work under a heading for each need. Of what needs nobody, it gives each project's newest few.
func (o *OpenWork) Print(s *term.Screen) {
	const restingInAProject = 3
	var shown []Work
	resting, width := map[string]int{}, 0
	for _, work := range o.Items {
		if work.Need == timeline.Resting {
			resting[work.Project]++
		}
		if resting[work.Project] <= restingInAProject {
			shown, width = append(shown, work), max(width, term.Width(term.Line(work.Project)))
		}
	}
	for i, work := range shown {
		if need := needs[work.urgency()]; i == 0 {
			layout.Say(s, need.colour, "%s", need.heading)
		} else if shown[i-1].Need != work.Need {
			layout.Say(s, need.colour, "\n%s", need.heading)
		}
		work.print(s, width, o.now)
	}
	if more := len(o.Items) - len(shown); more > 0 {
		layout.Say(s, term.Dim, "  %s", layout.Others(more))
	}
	switch {
	case o.Projects == 0 && o.Problems == nil:
		layout.Say(s, term.Plain, "No project is known yet. To record in all of them, with their earlier conversations: stateport setup --everywhere --import")
	case len(shown) == 0:
		layout.Say(s, term.Plain, "No work is open in %s.", prose.Count(o.Projects, "project"))
	default:
		layout.Say(s, term.Dim, "\nTo choose one and start an agent on it: stateport continue --pick")
	}
	printProblems(s, o.Problems)
}

func (w Work) print(s *term.Screen, nameWidth int, now time.Time) {
	name, indent := term.Line(w.Project), strings.Repeat(" ", nameWidth+4)
	label := "  " + s.Paint(term.Bold, name) + indent[term.Width(name)+2:]
	for _, text := range []string{layout.Clip(w.Title, layout.Short) + layout.Aside(w.Describe(now)), w.Remark()} {
		for _, line := range layout.Wrap(text, s.Width()-len(indent)) {
			if line != "" {
				layout.Say(s, term.Plain, "%s%s", label, line)
			}
			label = indent
		}
	}
}
