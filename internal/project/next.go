package project

import (
	"context"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/internal/term"
	"github.com/stateport/stateport/timeline"
)

const mostRanked = 20

// Ranking is the tasks that can be taken up now.
type Ranking struct {
	// Items are best first, and Omitted counts the rest.
	Items   []Candidate `json:"items"`
	Omitted int         `json:"omitted,omitempty"`
	// Held are some of the open tasks that cannot be taken, given only if no task can.
	Held []Item `json:"held,omitempty"`
	// Step is the next step that the latest port recorded, if status gives that before any task.
	Step string `json:"next_step,omitempty"`

	wording fault.Wording
}

// Candidate is a task, and why it stands where it does.
type Candidate struct {
	Item
	// Project is the task's folder, in a ranking across projects.
	Project   string    `json:"project,omitempty"`
	Because   []string  `json:"because"`
	Readiness Readiness `json:"readiness"`

	merit merit
}

// Next ranks the tasks that are neither blocked, deferred nor waiting on another.
func Next(_ context.Context, e *engine.Engine) (*Ranking, error) {
	p, err := read(e, engine.Place{})
	if err != nil {
		return nil, err
	}
	ranking := p.ranking()
	if len(ranking.Items) == 0 {
		ranking.Held = p.items(first(p.state.Open(timeline.Task), mostRanked)...)
	}
	if step := p.nextStep(p.bestTask()); step != nil {
		ranking.Step = step.Text
	}
	return ranking, nil
}

// ranking describes the best few of the tasks that can be taken.
func (p *project) ranking() *Ranking {
	merits := p.merits()
	slices.SortFunc(merits, better)
	ranking := &Ranking{Items: []Candidate{}, Omitted: max(0, len(merits)-mostRanked), wording: p.engine.Wording()}
	for _, m := range first(merits, mostRanked) {
		readiness := p.readiness(m.task)
		ranking.Items = append(ranking.Items, Candidate{Item: p.item(m.task.Event), Because: m.reasons(readiness), Readiness: readiness, merit: m})
	}
	return ranking
}

// Print gives the best task in full, and a row to each of the next few.
func (r *Ranking) Print(s *term.Screen) {
	if len(r.Items) == 0 {
		r.printNone(s)
		return
	}
	best := r.Items[0]
	say(s, term.Plain, "%s%s", s.Paint(term.Bold, best.title()), aside(best.ID))
	var f sheet
	f.add("Project", term.Line(best.Project))
	f.add("Because", strings.Join(best.Because, "; "))
	f.add("Owner", clip(best.Owner, shortText))
	f.add("Next", clip(best.Next, longText))
	f.add("Files", prose.List(best.Files, 5))
	f.add("Check", clip(best.Check, longText))
	if len(best.Readiness.Missing) > 0 {
		f.add("Readiness", best.Readiness.String())
	}
	if best.Status != timeline.InProgress && best.Project == "" {
		f.add("Take it", r.wording.Command("set %s --status in_progress", best.ID))
	}
	f.add("But first", clip(r.Step, longText))
	f.print(s)

	const mostOthers = 4
	var rows [][]term.Cell
	for _, c := range first(r.Items[1:], mostOthers) {
		rows = append(rows, append([]term.Cell{{Text: c.Project}}, itemRow(c.Item, "")...))
	}
	if rows != nil {
		heading(s, "Then")
		s.Table(rows)
	}
	if more := len(r.Items) - 1 - len(rows) + r.Omitted; more > 0 {
		say(s, term.Dim, "%d more: %s", more, r.wording.Command("list tasks"))
	}
}

func (r *Ranking) printNone(s *term.Screen) {
	if r.Held == nil {
		say(s, term.Plain, "No task can be taken now. Add one with: %s", r.wording.Command(`add task "text"`))
	} else {
		say(s, term.Plain, "No task can be taken now: each is blocked, deferred or after another.")
		printItems(s, r.Held)
	}
	if r.Step != "" {
		say(s, term.Plain, "The last port's next step: %s", clip(r.Step, longText))
	}
}
