package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// StandUp is the work that was done since some time.
type StandUp struct {
	Since time.Time `json:"since"`
	// Items are newest first, and Omitted counts those past the limit.
	Items    []ThreadWork `json:"items"`
	Omitted  int          `json:"omitted,omitempty"`
	Problems []Problem    `json:"problems,omitempty"`

	now time.Time
}

// ThreadWork is what was done on one thread. Its port is the thread's newest.
type ThreadWork struct {
	Origin
	PortItem
	Title string               `json:"title"`
	State timeline.ThreadState `json:"state"`
	// Asked has the opening of each request, and Ended says how the work was left.
	Asked        []string `json:"asked"`
	Ended        string   `json:"ended"`
	Commits      []Commit `json:"commits"`
	PullRequests []int    `json:"pull_requests"`
	// FailingChecks are as in [Work].
	FailingChecks []string `json:"failing,omitempty"`

	// events are those of its ports that have been at work since that time, oldest first.
	events []*timeline.Event
}

// PortsSince tells what was asked of each thread since a time, how it ended and what came of it. Of the filter it takes Limit.
func PortsSince(ctx context.Context, e *engine.Engine, since time.Time, f Filter) (*StandUp, error) {
	if f.Status+f.Tag+f.Owner+f.Goal+f.File+f.From != "" {
		return nil, fault.Invalid(fault.Plain, "%s goes with no other filter", fault.Arg("since"))
	} else if f.Limit < 0 {
		return nil, errNegativeLimit
	}
	isRecent := func(p *timeline.Port) bool { return !p.Notes && !p.Shared && !p.Activity.At.Before(since) }
	history, err := e.Read(engine.Scope{Unrecorded: true, Each: func(p *timeline.Port) timeline.Parts { return timeline.WholeIf(isRecent(p)) }})
	if err != nil {
		return nil, err
	}
	threads := e.Threads(history)
	failing, err := failingChecks(ctx, e, history, threads)
	if err != nil {
		return nil, err
	}
	judged := map[*timeline.Port]timeline.Thread{}
	for _, t := range threads {
		if !t.Aside {
			judged[t.Port] = t
		}
	}
	ports := map[*timeline.Port][]*timeline.Port{}
	for _, p := range slices.Backward(history.Ports()) {
		if isRecent(p) {
			ports[history.Tip(p)] = append(ports[history.Tip(p)], p)
		}
	}
	up := &StandUp{Since: since, Items: []ThreadWork{}, now: e.Now()}
	for _, tip := range history.Ports() {
		if ports[tip] == nil {
			continue
		}
		t, known := judged[tip]
		if !known {
			t = history.Thread(tip)
		}
		work := newThreadWork(history, t, ports[tip], since)
		work.FailingChecks = failing[tip.ID]
		up.Items = append(up.Items, work)
	}
	slices.SortStableFunc(up.Items, newestWorkFirst)
	addCommits(ctx, e, up.Items, since)
	up.Items, up.Omitted = limited(up.Items, f)
	return up, nil
}

// PortsSince is [PortsSince] for all the projects together.
func (w Everywhere) PortsSince(ctx context.Context, since time.Time, f Filter) (Answer, error) {
	answers, problems, err := askEach(w, func(e *engine.Engine) (*StandUp, error) { return PortsSince(ctx, e, since, f) })
	all := &StandUp{Since: since, Items: []ThreadWork{}, Problems: problems, now: w.Options.Now()}
	for _, one := range answers {
		all.Omitted += one.answer.Omitted
		for _, work := range one.answer.Items {
			work.Origin = one.Origin
			all.Items = append(all.Items, work)
		}
	}
	slices.SortStableFunc(all.Items, newestWorkFirst)
	items, omitted := limited(all.Items, f)
	all.Items, all.Omitted = items, all.Omitted+omitted
	return all, err
}

func newestWorkFirst(a, b ThreadWork) int { return b.UpdatedAt.Compare(a.UpdatedAt) }

func newThreadWork(history *timeline.History, t timeline.Thread, ports []*timeline.Port, since time.Time) ThreadWork {
	s := ThreadWork{
		PortItem: PortItem{Port: t.Port, EventCount: t.Port.Activity.Events, UpdatedAt: t.At},
		Title:    t.Title, State: t.State, Asked: []string{}, Commits: []Commit{},
		PullRequests: append([]int{}, slices.Compact(slices.Sorted(slices.Values(t.PullRequests)))...),
	}
	for _, p := range ports {
		s.events = append(s.events, p.Events...)
	}
	var said string
	for _, e := range s.events {
		switch {
		case e.Forgotten || history.WithdrawnBy(e) != nil:
		case e.Type == timeline.Prompt:
			said = ""
			if request := timeline.TitleOf([]*timeline.Event{e}); request != "" && !e.CreatedAt.Before(since) && !slices.Contains(s.Asked, request) {
				s.Asked = append(s.Asked, request)
			}
		case e.Type == timeline.Reply, e.Type == timeline.Change && e.Claim != timeline.Inferred:
			said = cmp.Or(prose.FirstStatement(e.Text), layout.Clip(e.Text, layout.Long))
		}
	}
	s.Ended = howItEnded(t, said)
	return s
}

// howItEnded words a thread's state, with the last thing that was said in it where that tells more.
func howItEnded(t timeline.Thread, said string) string {
	switch t.State {
	case timeline.CutOff:
		return t.Stopped.Text
	case timeline.AwaitsAnswer:
		return "waiting for your answer: " + t.Question
	case timeline.HasNextStep:
		return layout.Join(": ", "left with a next step", t.Next)
	case timeline.Running:
		return "still running"
	case timeline.Committed, timeline.Finished:
		return layout.Join(": ", string(t.State), said)
	case timeline.Chat:
		return layout.Join(": ", "answered", said)
	}
	if t.Stopped != nil {
		return t.Stopped.Text
	}
	return layout.Join(": ", "open", said)
}

// Print tells the work in the order in which it was left, a project at a time.
func (u *StandUp) Print(s *term.Screen) {
	if len(u.Items) == 0 {
		layout.Say(s, term.Plain, "Nothing was recorded since %s.", u.Since.Format("Monday 2 January 2006, 15:04"))
	}
	items := slices.Clone(u.Items)
	slices.Reverse(items)
	firstAt := map[string]int{}
	for i, work := range slices.Backward(items) {
		firstAt[work.Project] = i
	}
	slices.SortStableFunc(items, func(a, b ThreadWork) int { return firstAt[a.Project] - firstAt[b.Project] })
	for i, work := range items {
		if i > 0 {
			layout.Say(s, term.Plain, "")
		}
		work.print(s, u.now)
	}
	printOmitted(s, u.Omitted)
	printProblems(s, u.Problems)
}

func (t ThreadWork) print(s *term.Screen, now time.Time) {
	const mostRequests, mostCommits = 4, 8
	title := layout.Join(": ", s.Paint(term.Cyan, term.Line(t.Project)), s.Paint(term.Bold, layout.Clip(t.Title, layout.Long)))
	layout.Say(s, term.Plain, "%s%s", title, s.Paint(term.Dim, layout.Aside(t.ID, prose.Ago(t.UpdatedAt, now))))
	var asked, commits, pulls []string
	for _, request := range t.Asked {
		if request != t.Title || len(t.Asked) > 1 {
			asked = append(asked, layout.Clip(request, layout.Long))
		}
	}
	for _, c := range t.Commits {
		commits = append(commits, fmt.Sprintf("%.7s %s", c.Hash, layout.Clip(c.Subject, layout.Short)))
	}
	for _, number := range t.PullRequests {
		pulls = append(pulls, fmt.Sprint("#", number))
	}
	first := func(lines []string, most int) string {
		return layout.Join("\n", strings.Join(layout.First(lines, most), "\n"), layout.Others(len(lines)-most))
	}
	var sheet layout.Sheet
	sheet.Add("  Asked", first(asked, mostRequests))
	sheet.Add("  Ended", layout.Clip(t.Ended, 2*layout.Long))
	sheet.Add("  Failing", layout.Clip(prose.List(t.FailingChecks, 2), layout.Long))
	sheet.Add("  Commits", first(commits, mostCommits))
	sheet.Add("  PRs", strings.Join(pulls, ", "))
	sheet.Print(s)
}
