// Package doctor finds what is wrong with a project's store, hooks, records and recent
// work, and says how to mend it. Start with [Examine]; each file holds one group of findings.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/project/commits"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/term"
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
	wording fault.Wording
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

// recentPorts is how many of the newest ports are looked through for what an agent last did.
const recentPorts = 20

// examination is one run of the doctor.
type examination struct {
	*Diagnosis
	engine  *engine.Engine
	history *timeline.History
	state   *timeline.State
	now     time.Time
	// commits are the latest, newest first.
	commits []git.Commit
}

func newExamination(e *engine.Engine) *examination {
	return &examination{Diagnosis: &Diagnosis{Findings: []Finding{}, Hooks: []Hook{}, wording: e.Wording}, engine: e, now: e.Now()}
}

// lastTime returns when the latest wanted event of the newest ports happened, or the zero time.
func (x *examination) lastTime(wanted func(*timeline.Event) bool) (last time.Time) {
	for _, p := range layout.First(x.history.Ports(), recentPorts) {
		for _, e := range p.Events {
			if wanted(e) && e.CreatedAt.After(last) {
				last = e.CreatedAt
			}
		}
	}
	return last
}

// command words a fix that both a command and an MCP tool can make.
func (x *examination) command(format string, args ...any) string {
	return x.wording.Command(format, args...)
}

func (x *examination) exists(path string) bool {
	_, err := os.Stat(filepath.Join(x.engine.Store.Root(), path))
	return err == nil
}

// relative returns a path from the project's root, if it is under it.
func (x *examination) relative(path string) string {
	if below, err := filepath.Rel(x.engine.Store.Root(), path); err == nil && filepath.IsLocal(below) {
		return filepath.ToSlash(below)
	}
	return path
}

func (x *examination) find(severity Severity, code, message, fix string) {
	x.Findings = append(x.Findings, Finding{Code: code, Severity: severity, Message: message, Fix: fix})
}

// Examine looks at the store, the hooks, the records and the recent work. With fix
// it first mends what can be mended without losing a record; otherwise it writes nothing.
func Examine(ctx context.Context, e *engine.Engine, machine setup.Machine, fix bool) (*Diagnosis, error) {
	x := newExamination(e)
	if !e.Store.Exists() {
		x.explainNoStore(machine)
		return x.Diagnosis, nil
	}
	read := 0
	newest := func(*timeline.Port) timeline.Parts { read++; return timeline.WholeIf(read <= recentPorts) }
	state, err := e.Fold(engine.Place{}, engine.Scope{Parts: timeline.Marks, Each: newest, Skipped: func([]*port.Problem) {}}) // Check finds those
	if err != nil {
		return nil, err
	}
	return x.run(ctx, state, e.Store.Check(), machine, fix)
}

// ExamineDashboard is Examine for a store that has been read already. It mends nothing.
func ExamineDashboard(ctx context.Context, e *engine.Engine, machine setup.Machine, shown *project.Dashboard) (*Diagnosis, error) {
	return newExamination(e).run(ctx, shown.State, shown.Problems, machine, false)
}

func (x *examination) run(ctx context.Context, state *timeline.State, problems []*port.Problem, machine setup.Machine, fix bool) (*Diagnosis, error) {
	x.history, x.state = state.History(), state
	if repo := x.engine.Repo; repo != nil {
		x.commits, _ = repo.Log(ctx, "HEAD", commits.MostCounted) // it fails before the first commit
	}
	x.checked = layout.Join(", ", layout.Counted(len(x.history.Ports()), "port"), layout.Counted(len(x.state.Records), "record"))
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
	return fmt.Sprintf(`%s %s "%s"`, layout.Capitalised(string(r.Event.Type)), r.Event.ID, layout.Clip(r.Text, layout.Short))
}

// Print gives the first few findings of each code, and ends with the sum of them all.
func (d *Diagnosis) Print(s *term.Screen) {
	const mostAlike = 5
	for _, fixed := range d.Fixed {
		layout.Say(s, term.Plain, "%s %s", s.Paint(term.Green, "fixed"), term.Line(fixed))
	}
	for rest := d.Findings; len(rest) > 0; {
		lead, alike := rest[0], 1
		for alike < len(rest) && rest[alike].Code == lead.Code && rest[alike].Severity == lead.Severity {
			alike++
		}
		layout.Say(s, term.Plain, "%s %s", s.Paint(term.ColourOf(string(lead.Severity)), string(lead.Severity)), s.Paint(term.Bold, lead.Code))
		for _, f := range rest[:min(alike, mostAlike)] {
			for _, line := range layout.Wrap(term.Line(f.Message), s.Width()-2) {
				layout.Say(s, term.Plain, "  %s", line)
			}
			layout.Say(s, term.Plain, "    %s %s", s.Paint(term.Dim, "fix:"), term.Line(f.Fix))
		}
		if alike > mostAlike {
			layout.Say(s, term.Dim, "  %s; %s lists them all", layout.Others(alike-mostAlike), d.wording.Command("doctor --json"))
		}
		fmt.Fprintln(s)
		rest = rest[alike:]
	}
	for _, hook := range d.Hooks {
		layout.Say(s, term.Dim, "%s", hook.summary)
	}
	sum := layout.Join(", ", layout.Counted(d.Count(Error), "error"), layout.Counted(d.Count(Warning), "warning"))
	layout.Say(s, term.Plain, "%s%s.", cmp.Or(sum, s.Paint(term.Green, "Nothing is wrong")), layout.Aside(d.checked))
}
