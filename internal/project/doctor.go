package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/internal/term"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Severity says how much a finding matters.
type Severity string

// An Error means that work is being lost or cannot be read, a Warning that the
// next agent may be misled, and Info that something may be as it was meant.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

// Finding is one thing that is wrong, and how to mend it.
type Finding struct {
	// Code is stable; docs/doctor.md lists them all.
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
}

// Diagnosis is what the doctor found.
type Diagnosis struct {
	// Findings are the gravest first, and Fixed says what was mended before they were made.
	Findings []Finding `json:"findings"`
	Fixed    []string  `json:"fixed,omitempty"`
	Hooks    []Hook    `json:"hooks"`

	// checked says what was looked at.
	checked string
}

// Count returns the number of findings of one severity.
func (d *Diagnosis) Count(severity Severity) (n int) {
	for _, f := range d.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// examination is one run of the doctor.
type examination struct {
	*project
	*Diagnosis
	// commits are the latest, newest first.
	commits []git.Commit
}

func newExamination(p *project, commits []git.Commit) *examination {
	return &examination{project: p, Diagnosis: &Diagnosis{Findings: []Finding{}, Hooks: []Hook{}}, commits: commits}
}

func (x *examination) find(severity Severity, code, message, fix string) {
	x.Findings = append(x.Findings, Finding{Code: code, Severity: severity, Message: message, Fix: fix})
}

// Doctor examines the store, the hooks, the records and the recent work. With fix
// it first mends what can be mended without losing a record; otherwise it writes nothing.
func Doctor(ctx context.Context, e *engine.Engine, machine setup.Machine, fix bool) (*Diagnosis, error) {
	if !e.Store().Exists() {
		x := newExamination(nil, nil)
		x.find(Error, "store-missing", "There is no store here, so nothing is recorded and no hook acts.", `stateport setup, or stateport start "what you are working on"`)
		return x.Diagnosis, nil
	}
	commits := recentCommits(ctx, e, commitsCounted)
	defer commits()
	p, problems, err := readWithProblems(e)
	if err != nil {
		return nil, err
	}
	return newExamination(p, commits()).run(ctx, problems, machine, fix)
}

// readWithProblems is read, but returns the ports that it passed over instead of warning of them.
func readWithProblems(e *engine.Engine) (*project, []*port.Problem, error) {
	history, problems := e.Store().Read()
	state, err := e.State(history, engine.Place{})
	if errors.Is(err, engine.ErrNoPort) {
		state = history.Fold(timeline.View{})
	} else if err != nil {
		return nil, nil, err
	}
	return newProject(e, history, state), problems, nil
}

func (x *examination) run(ctx context.Context, problems []*port.Problem, machine setup.Machine, fix bool) (*Diagnosis, error) {
	x.checked = join(", ", counted(len(x.history.Ports()), "port"), counted(len(x.state.Records), "record"))
	if err := x.examineStore(ctx, problems, fix); err != nil {
		return nil, err
	}
	x.examineHooks(ctx, machine)
	x.examineRecords()
	x.examineLinks()
	x.examineHandoff()
	x.examineMap(ctx)
	x.examineLoops(ctx)

	order, firstSeen := []Severity{Error, Warning, Info}, map[string]int{}
	for i, f := range slices.Backward(x.Findings) {
		firstSeen[f.Code] = i
	}
	slices.SortStableFunc(x.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(order, a.Severity)-slices.Index(order, b.Severity), firstSeen[a.Code]-firstSeen[b.Code])
	})
	return x.Diagnosis, nil
}

// name is how a finding speaks of a record.
func name(r *timeline.Record) string {
	return fmt.Sprintf(`%s %s "%s"`, capitalised(string(r.Event.Type)), r.Event.ID, clip(r.Text, shortText))
}

// Print gives the first few findings of each code, and ends with the sum of them all.
func (d *Diagnosis) Print(s *term.Screen) {
	const mostAlike = 5
	for _, fixed := range d.Fixed {
		say(s, term.Plain, "%s %s", s.Paint(term.Green, "fixed"), term.Line(fixed))
	}
	for rest := d.Findings; len(rest) > 0; {
		lead, alike := rest[0], 1
		for alike < len(rest) && rest[alike].Code == lead.Code && rest[alike].Severity == lead.Severity {
			alike++
		}
		say(s, term.Plain, "%s %s", s.Paint(term.ColourOf(string(lead.Severity)), string(lead.Severity)), s.Paint(term.Bold, lead.Code))
		for _, f := range rest[:min(alike, mostAlike)] {
			for _, line := range wrap(term.Line(f.Message), s.Width()-2) {
				say(s, term.Plain, "  %s", line)
			}
			say(s, term.Plain, "    %s %s", s.Paint(term.Dim, "fix:"), term.Line(f.Fix))
		}
		if alike > mostAlike {
			say(s, term.Dim, "  %s; --json lists them all", others(alike-mostAlike))
		}
		fmt.Fprintln(s)
		rest = rest[alike:]
	}
	for _, hook := range d.Hooks {
		say(s, term.Dim, "%s", hook.summary)
	}
	sum := join(", ", counted(d.Count(Error), "error"), counted(d.Count(Warning), "warning"))
	say(s, term.Plain, "%s%s.", cmp.Or(sum, s.Paint(term.Green, "Nothing is wrong")), aside(d.checked))
}
