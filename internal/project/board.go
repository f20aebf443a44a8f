package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project/commits"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Overview is a row for each of several projects.
type Overview struct {
	// Items are those worked on most recently first.
	Items []Row `json:"items"`

	now time.Time
}

// Row is where one project stands.
type Row struct {
	// Name is the project's path from the folder that it was found under.
	Name string `json:"name"`
	Path string `json:"path"`
	Outline
	UpdatedAt time.Time `json:"updated_at,omitzero"`
	// Freshness is the first of these that holds: "broken", when Error says how, "cut_off" or "failing" if
	// some work is, "unknown" without git, "behind" if the commits have moved on without the record, or "fresh".
	Freshness     string `json:"freshness"`
	CommitsBehind int    `json:"commits_behind"`
	Error         string `json:"error,omitempty"`

	ranking *Ranking
}

// Board reads every project in or under the folders. One that cannot be read is a row like any other.
func Board(ctx context.Context, opts engine.Options, dirs []string) (*Overview, error) {
	rows, err := findProjects(opts.Dir, dirs)
	if err != nil {
		return nil, err
	}
	parallel.Each(len(rows), func(i int) { rows[i].fill(ctx, opts) })
	slices.SortStableFunc(rows, func(a, b Row) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return &Overview{Items: rows, now: opts.Now()}, nil
}

func (r *Row) fill(ctx context.Context, opts engine.Options) {
	var warned sync.Once
	fail := func(message string) { warned.Do(func() { r.Freshness, r.Error = "broken", message }) }
	e, err := openProject(r.Path, opts, fail)
	if err != nil {
		fail(opts.Wording.Explain(err))
		return
	}
	log := recentCommits(ctx, e, commits.MostCounted)
	defer log()
	p, err := read(e, engine.Place{}, engine.Scope{Unrecorded: true})
	if err != nil {
		fail(opts.Wording.Explain(err))
		return
	}
	r.Outline, r.ranking = p.outline(), p.ranking()
	for _, port := range p.history.Ports() {
		if port.Activity.At.After(r.UpdatedAt) {
			r.UpdatedAt = port.Activity.At
		}
	}
	open, err := openWork(ctx, e)
	if err != nil {
		fail(opts.Wording.Explain(err))
	}
	lag := commits.LagOf(p.history, log())
	switch r.CommitsBehind = lag.Commits; {
	case r.Error != "":
	case r.focusOn(open, func(w Work) bool { return w.Need == timeline.CutOff }):
		r.Freshness = string(timeline.CutOff)
	case r.focusOn(open, func(w Work) bool { return w.FailingChecks != nil }), len(failedRuns(ctx, e, p.state)) > 0:
		r.Freshness = string(Failing)
	case e.Repo == nil:
		r.Freshness = "unknown"
	case lag.Matters():
		r.Freshness = "behind"
	default:
		r.Freshness = "fresh"
	}
}

// focusOn reports whether any of the work is in some state. If so the row names that work, unless it names a task.
func (r *Row) focusOn(open []Work, isInState func(Work) bool) bool {
	at := slices.IndexFunc(open, isInState)
	if at >= 0 && r.focusID == "" {
		r.Focus = open[at].Title
	}
	return at >= 0
}

// Next ranks the tasks of all the projects together.
func (o *Overview) Next() *Ranking {
	all := &Ranking{Items: []Candidate{}}
	for _, row := range o.Items {
		if row.ranking == nil { // it could not be read
			continue
		}
		all.Omitted += row.ranking.Omitted
		for _, c := range row.ranking.Items {
			c.Project, c.priority.place = row.Name, len(all.Items)
			all.Items = append(all.Items, c)
		}
	}
	slices.SortFunc(all.Items, func(a, b Candidate) int { return better(a.priority, b.priority) })
	all.Items, all.Omitted = layout.First(all.Items, mostRanked), all.Omitted+max(0, len(all.Items)-mostRanked)
	return all
}

// Print gives a row to each project, and then what is wrong with any that is broken.
func (o *Overview) Print(s *term.Screen) {
	if len(o.Items) == 0 {
		layout.Say(s, term.Plain, "No project there has a store. Name the folder that holds your projects: stateport board ~/src")
		return
	}
	rows := [][]term.Cell{{layout.Dim("PROJECT"), layout.Dim("GOAL"), layout.Dim("FOCUS"), layout.Dim("DONE"), layout.Dim("OPEN"), layout.Dim("UPDATED"), layout.Dim("STATE")}}
	for _, r := range o.Items {
		done, age := "", ""
		if r.Progress.Total > 0 {
			done = strings.TrimSuffix(r.Progress.String(), " done")
		}
		if !r.UpdatedAt.IsZero() {
			age = prose.Ago(r.UpdatedAt, o.now)
		}
		open, state := term.Cell{Text: layout.Counted(r.Counts.Tasks, "task")}, layout.Coloured(r.Freshness)
		if r.Counts.Blocked > 0 {
			open = term.Cell{Text: fmt.Sprintf("%d, %d blocked", r.Counts.Tasks, r.Counts.Blocked), Colour: term.Red}
		}
		switch r.Freshness {
		case "behind":
			state.Text = fmt.Sprintf("%d behind", r.CommitsBehind)
		case string(timeline.CutOff):
			state = term.Cell{Text: "cut off", Colour: term.Red}
		}
		rows = append(rows, []term.Cell{{Text: r.Name, Colour: term.Bold}, {Text: cmp.Or(layout.Clip(r.Goal, 40), "-")}, {Text: cmp.Or(layout.Clip(r.Focus, 40), "-")}, {Text: done}, open, layout.Dim(age), state})
	}
	const roomy = 72
	if 0 < s.Width() && s.Width() < roomy { // only PROJECT, FOCUS, DONE and STATE fit
		for i, row := range rows {
			rows[i] = []term.Cell{row[0], row[2], row[3], row[6]}
		}
	}
	s.Table(rows)
	for _, r := range o.Items {
		if r.Error != "" {
			layout.Say(s, term.Plain, "\n%s: %s", s.Paint(term.Red, term.Line(r.Name)), layout.Clip(r.Error, 500))
		}
	}
}
