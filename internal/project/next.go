package project

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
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

	priority priority
}

// Next ranks the tasks that are neither blocked, deferred nor waiting on another.
func Next(e *engine.Engine) (*Ranking, error) {
	p, err := readRecords(e, "")
	if err != nil {
		return nil, err
	}
	ranking := p.ranking()
	if len(ranking.Items) == 0 {
		ranking.Held = p.items(layout.First(p.state.Open(timeline.Task), mostRanked)...)
	}
	if step := p.nextStep(p.bestTask()); step != nil {
		ranking.Step = step.Text
	}
	return ranking, nil
}

// ranking describes the best few of the tasks that can be taken.
func (p *project) ranking() *Ranking {
	priorities := p.priorities()
	slices.SortFunc(priorities, better)
	ranking := &Ranking{Items: []Candidate{}, Omitted: max(0, len(priorities)-mostRanked), wording: p.engine.Wording}
	for _, m := range layout.First(priorities, mostRanked) {
		readiness := p.readiness(m.task)
		ranking.Items = append(ranking.Items, Candidate{Item: p.item(m.task.Event), Because: m.reasons(readiness), Readiness: readiness, priority: m})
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
	layout.Say(s, term.Plain, "%s%s", s.Paint(term.Bold, best.title()), layout.Aside(best.ID))
	var f layout.Sheet
	f.Add("Project", term.Line(best.Project))
	f.Add("Because", strings.Join(best.Because, "; "))
	f.Add("Owner", layout.Clip(best.Owner, layout.Short))
	f.Add("Next", layout.Clip(best.Next, layout.Long))
	f.Add("Files", prose.List(best.Files, 5))
	f.Add("Check", layout.Clip(best.Check, layout.Long))
	if len(best.Readiness.Missing) > 0 {
		f.Add("Readiness", best.Readiness.String())
	}
	if best.Status != timeline.InProgress && best.Project == "" {
		f.Add("Take it", r.wording.Command("set %s --status in_progress", best.ID))
	}
	f.Add("But first", layout.Clip(r.Step, layout.Long))
	f.Print(s)

	const mostOthers = 4
	var rows [][]term.Cell
	for _, c := range layout.First(r.Items[1:], mostOthers) {
		rows = append(rows, append([]term.Cell{{Text: c.Project}}, itemRow(c.Item, "")...))
	}
	if rows != nil {
		layout.Heading(s, "Then")
		s.Table(rows)
	}
	if more := len(r.Items) - 1 - len(rows) + r.Omitted; more > 0 {
		layout.Say(s, term.Dim, "%d more: %s", more, r.wording.Command("list tasks"))
	}
}

func (r *Ranking) printNone(s *term.Screen) {
	if r.Held == nil {
		layout.Say(s, term.Plain, "No task can be taken now. Add one with: %s", r.wording.Command(`add task "text"`))
	} else {
		layout.Say(s, term.Plain, "No task can be taken now: each is blocked, deferred or after another.")
		printItems(s, r.Held)
	}
	if r.Step != "" {
		layout.Say(s, term.Plain, "The last port's next step: %s", layout.Clip(r.Step, layout.Long))
	}
}
