package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// A summary prints at most this many blockers, checks and commits, and lists at most mostListed of each in JSON.
const (
	mostPrinted = 2
	mostListed  = 10
)

// Summary is where a project stands. Its texts are empty where there is nothing to say.
type Summary struct {
	// Text is the whole summary, as Text gives it.
	Text   string `json:"text"`
	PortID string `json:"port_id"`
	Outline
	// Blockers are the first of the blocked tasks, and Checks of those that are failing or stale.
	Blockers []Item          `json:"blockers"`
	Checks   []capsule.Check `json:"checks"`
	Commits  []Commit        `json:"commits"`
	// Threads are the open threads, most recently active first. The port may be among them.
	Threads []capsule.Thread `json:"threads"`
	Spent   []Spent          `json:"spent,omitempty"`
	// Troubles say, a line each, why the record may be old or incomplete.
	Troubles []string `json:"troubles,omitempty"`

	port, spent  string
	otherThreads []string
	moreChecks   int
	wording      fault.Wording
}

// Commit is one of the latest commits.
type Commit struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
}

// Status says where the project stands, in a few lines whatever its size.
func Status(ctx context.Context, e *engine.Engine) (*Summary, error) {
	if !e.Store.Exists() {
		return nil, engine.ErrNoStore
	}
	commits := recentCommits(ctx, e, mostPrinted)
	current := beginCurrent(ctx, e)
	p, err := read(e, engine.Place{}, engine.Scope{Unrecorded: true})
	if err != nil {
		return nil, err
	}
	threads := e.Threads(p.history)
	return p.summary(p.judged(ctx, current()), threads, commits()), nil
}

// judged sets the checks against the code, and puts first those that need attention and then the newest.
// The parts of a line that failed, where nothing shows which part did, become one check named by that line.
func (p *project) judged(ctx context.Context, current *evidence.Version) (checks []capsule.Check) {
	for _, check := range slices.Backward(current.Checks(ctx, p.state, p.now)) {
		if run := check.Event; run.Command != nil && run.Command.LineFailed {
			check.Command = run.Command.Within
			if slices.ContainsFunc(checks, func(listed capsule.Check) bool { return listed.Command == check.Command }) {
				continue
			}
		}
		checks = append(checks, check)
	}
	order := []capsule.CheckState{capsule.Failing, capsule.Stale, capsule.Unknown, capsule.Claimed, capsule.Fresh}
	slices.SortStableFunc(checks, func(a, b capsule.Check) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return checks
}

func (p *project) summary(checks []capsule.Check, threads []timeline.Thread, commits []git.Commit) *Summary {
	s := &Summary{Outline: p.outline(), Blockers: []Item{}, Checks: []capsule.Check{}, Commits: []Commit{}, wording: p.engine.Wording}
	if at := p.state.Port; at != nil {
		s.PortID, s.port = at.ID, p.describePort(at, threads)
	}
	s.Troubles = p.engine.Troubles()
	s.Spent, s.spent = p.spentAgents()
	s.Threads = engine.Listed(p.engine, threads)
	for _, t := range s.Threads {
		if t.PortID != s.PortID || t.Aside {
			s.otherThreads = append(s.otherThreads, layout.Clip(t.Title, layout.Short)+layout.Aside(term.Line(t.Describe(p.now, p.engine.Branch())))+"\n  "+term.Line(t.Command))
		}
	}
	blocked := slices.DeleteFunc(p.state.Open(timeline.Task), func(task *timeline.Record) bool { return task.Status != timeline.Blocked })
	s.Blockers = append(s.Blockers, p.items(layout.First(blocked, mostListed)...)...)
	for _, check := range checks {
		if check.State == capsule.Failing || check.State == capsule.Stale {
			check.ChangedFiles = layout.First(check.ChangedFiles, mostListed)
			s.Checks = append(s.Checks, check)
		}
	}
	s.Checks, s.moreChecks = layout.First(s.Checks, mostListed), len(s.Checks)-mostPrinted
	for _, c := range commits {
		s.Commits = append(s.Commits, Commit{Hash: c.Hash, Subject: p.engine.Redact(c.Subject)})
	}
	s.Text = Text(s)
	return s
}

func (p *project) describePort(at *timeline.Port, threads []timeline.Thread) string {
	t := timeline.ThreadOf(p.history, threads, at)
	state, ago := "active", prose.Ago(t.At, p.now)
	switch {
	case p.state.Finished:
		state = "finished " + ago
	case t.State == timeline.Committed:
		state = "committed, last active " + ago
	case t.Stopped != nil:
		state = layout.Clip(t.Stopped.Text, layout.Short) + " " + ago
	case t.State == timeline.AwaitsAnswer:
		state = "waiting for an answer since " + ago
	case at.Status != timeline.Active:
		state = "paused " + ago
	}
	elsewhere := ""
	if repo := p.engine.Repo; repo != nil && at.Branch != "" && at.Branch != repo.Branch() {
		elsewhere = "on branch " + layout.Clip(at.Branch, 40)
	}
	if at.Shared {
		state += ", shared"
	}
	return layout.Clip(p.state.Title, layout.Short) + layout.Aside(state, elsewhere)
}

// Print gives a line to each part that there is.
func (m *Summary) Print(s *term.Screen) {
	for _, trouble := range m.Troubles {
		layout.Say(s, term.Yellow, "%s", term.Line(trouble))
	}
	var f layout.Sheet
	tally := ""
	if m.Progress.Total > 0 {
		tally = m.Progress.String()
	}
	if m.ofGoal {
		f.Add("Goal", layout.Clip(m.Goal, layout.Short)+layout.Aside(tally))
	} else {
		f.Add("Goal", layout.Clip(m.Goal, layout.Short))
		f.Add("Tasks", tally)
	}
	f.Add("Phase", layout.Clip(m.Phase, layout.Short))
	if m.focusID == "" {
		f.Add("Focus", m.port)
	} else {
		f.Add("Focus", layout.Clip(m.Focus, layout.Short)+layout.Aside(m.focusID, layout.Others(m.Counts.InProgress-1)))
		f.Add("Port", m.port)
	}
	nextID := ""
	if m.Task != nil && m.Task.Text == m.Next {
		nextID = m.Task.Event.ID
	}
	f.Add("Next", layout.Clip(m.Next, 2*layout.Short)+layout.Aside(nextID))
	addList(&f, term.Red, "Blocked", len(m.Blockers), m.Counts.Blocked, func(i int) string {
		task := m.Blockers[i]
		return layout.Join(": ", layout.Clip(task.Text, layout.Short), layout.Clip(task.Reason, layout.Short)) + layout.Aside(task.ID)
	})
	for i, check := range layout.First(m.Checks, mostPrinted) {
		label, remarks := "Failing", []string{}
		if check.State == capsule.Stale {
			label, remarks = "Stale", []string{layout.Clip(prose.List(check.ChangedFiles, 1), layout.Short) + " changed"}
		}
		if i == mostPrinted-1 && m.moreChecks > 0 {
			remarks = append(remarks, prose.Count(m.moreChecks, "more check"))
		}
		f.AddIn(term.ColourOf(string(check.State)), label, layout.Clip(check.Command, layout.Short)+layout.Aside(remarks...))
	}
	f.Add("Limits", m.spent)
	f.Add("Open", layout.Join(", ", layout.Counted(m.Counts.Risks, "risk"), layout.Counted(m.Counts.Questions, "question")))
	f.Add("Threads", layout.Join("\n", strings.Join(layout.First(m.otherThreads, mostListed), "\n"), layout.Others(len(m.otherThreads)-mostListed)))
	if f == nil {
		layout.Say(s, term.Plain, "Nothing is under way. An agent that is set up here records from its first prompt.\nTo record by hand, begin with: %s", m.wording.Command(`start "what you are working on"`))
		return
	}
	addList(&f, term.Dim, "Commits", len(m.Commits), 0, func(i int) string {
		return fmt.Sprintf("%.7s %s", m.Commits[i].Hash, layout.Clip(m.Commits[i].Subject, layout.Short))
	})
	f.Print(s)
}

// addList adds the first few of n lines, and counts the rest of the total.
func addList(f *layout.Sheet, colour term.Colour, label string, n, total int, line func(int) string) {
	text := ""
	for i := range min(n, mostPrinted) {
		text = layout.Join("\n", text, line(i))
	}
	f.AddIn(colour, label, layout.Join("\n", text, layout.Others(total-mostPrinted)))
}
