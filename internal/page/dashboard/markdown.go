package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/timeline"
)

// These keep the Markdown near the size of a comment that people read.
const (
	mostListed  = 30
	longestItem = 400
)

// report is the Markdown for a pull request. Others will read it, so it holds only
// what was recorded on purpose about this branch, and the checks that ran on it.
type report struct {
	*reader
	strings.Builder
	// private takes secrets and the user's folders out of a text.
	private page.Redactor
	// onBranch holds the events that belong to the work on this branch.
	onBranch map[*timeline.Event]bool
}

func (r *reader) markdown(ctx context.Context, home string) string {
	hide := pathHider(r.engine.Store.Root(), home)
	m := &report{reader: r, private: func(s string) string { return hide(r.redact(s)) }, onBranch: r.eventsOnBranch(ctx)}
	fmt.Fprintf(m, "# %s\n\nAs of %s", m.text(r.projectName()), r.engine.Now().Format("2 Jan 2006, 15:04 MST"))
	if r.branch != "" {
		m.WriteString(", on " + m.code(r.branch))
	}
	m.WriteString(".\n")
	m.list("", m.summary())
	m.list("## Checks", m.checks())
	m.list("## Decisions", m.marks(r.State.Decisions))
	m.list("## Tried and given up", m.marks(r.State.Failures))
	for _, column := range taskColumns {
		if column.status != timeline.Dropped {
			m.list("## Tasks: "+strings.ToLower(column.heading), m.records(timeline.Task, func(s timeline.Status) bool { return s == column.status }))
		}
	}
	m.list("## Risks", m.records(timeline.Risk, isOpen))
	m.list("## Questions", m.records(timeline.Question, isOpen))
	m.list("## Rules", m.records(timeline.Rule, isOpen))
	for _, item := range slices.DeleteFunc(r.itemsOf(timeline.Map, isOpen), m.isOfOtherBranch) {
		text := m.private.Whole(item.Text)
		source, _ := unfence(text)
		language := "text"
		if isMermaid(source) || strings.Contains(strings.ToLower(text), "```mermaid") {
			language = "mermaid"
		}
		fmt.Fprintf(m, "\n## Map\n\n%s%s\n%s\n%[1]s\n", backticks(source, 3), language, source)
	}
	return m.String()
}

func (m *report) text(s string) string { return literal(m.private.Text(s, longestItem)) }
func (m *report) code(s string) string { return codeSpan(m.private.Text(s, longestItem)) }

func (m *report) list(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	if heading != "" {
		m.WriteString("\n" + heading + "\n")
	}
	m.WriteString("\n")
	for _, item := range items[:min(len(items), mostListed)] {
		m.WriteString("- " + item + "\n")
	}
	if more := len(items) - mostListed; more > 0 {
		fmt.Fprintf(m, "- and %d more\n", more)
	}
}

// belongs reports whether an event was recorded on this branch, and not drawn from a conversation.
func (m *report) belongs(e *timeline.Event) bool {
	return m.onBranch[e] && (e.Claim != timeline.Inferred || e.Type.IsRecord())
}

// isOfOtherBranch reports whether a record was only ever touched in the work on other
// branches. One made outside any port is the whole project's.
func (m *report) isOfOtherBranch(item *project.Item) bool {
	p := m.History.Port(item.PortID)
	made, _ := m.History.FindEvent(item.EventID, p) // the item came from this history
	return !p.Notes && !m.onBranch[made] && !slices.ContainsFunc(m.State.Record(made.UID).Updates, m.belongs)
}

func (m *report) summary() (lines []string) {
	add := func(label, text string) { lines = append(lines, "**"+label+":** "+text) }
	if p := m.State.Port; p != nil && (p.Branch == m.branch || m.onBranch[p.Events[0]]) && p.TitleClaim() != timeline.Inferred {
		add("Work", m.text(p.Title))
	}
	for _, goal := range slices.DeleteFunc(m.itemsOf(timeline.Goal, isOpen), m.isOfOtherBranch) {
		text := m.text(goal.Text)
		if goal.Progress.Total > 0 {
			text += " (" + goal.Progress.String() + ")"
		}
		add("Goal", text)
	}
	if m.Step != nil && m.belongs(m.Step) || m.Task != nil && !m.isOfOtherBranch(m.byID[m.Task.Event.ID]) {
		add("Next", m.text(m.Next))
	}
	return lines
}

func (m *report) checks() (lines []string) {
	for _, check := range m.Checks {
		if !m.belongs(check.Event) {
			continue
		}
		line := "**" + string(check.State) + "** " + m.code(check.Command)
		if c := check.Event.Command; c != nil && c.LineFailed { // the line's other commands are the conversation's
			line = "**" + string(check.State) + "** a line that included " + m.code(c.Line)
		}
		if c := check.Event.Command; c != nil && c.Dir != "" {
			line += " in " + m.code(c.Dir)
		}
		if check.State == capsule.Stale && check.FailedSince == "" {
			line += " (changed since it passed: " + m.text(page.Names(check.ChangedFiles)) + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func (m *report) marks(events []*timeline.Event) (lines []string) {
	for _, e := range slices.Backward(events) {
		if !m.belongs(e) {
			continue
		}
		line := m.text(e.Text)
		if e.Why != "" {
			line += " (why: " + m.text(e.Why) + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func (m *report) records(t timeline.Type, wanted func(timeline.Status) bool) (lines []string) {
	items := slices.DeleteFunc(m.itemsOf(t, wanted), m.isOfOtherBranch)
	slices.SortStableFunc(items, soonestFirst)
	for _, item := range items {
		lines = append(lines, m.text(item.Text)+" ("+strings.Join(append(m.remarks(item), codeSpan(item.ID)), "; ")+")")
	}
	return lines
}

func (m *report) remarks(item *project.Item) (remarks []string) {
	if isUnproven(item) {
		return []string{strings.TrimSuffix("**no evidence**: "+m.text(item.NoEvidence), ": ")}
	} else if item.Status.Ended() {
		return nil
	}
	add := func(label, text string) {
		if text != "" {
			remarks = append(remarks, label+" "+m.text(text))
		}
	}
	if item.Overdue {
		add("**overdue** since", item.Due)
	} else {
		add("due", item.Due)
	}
	if item.Status == timeline.Blocked || item.Status == timeline.Deferred {
		add("reason:", item.Reason)
		add("waits on", item.WaitsOn)
	}
	for _, id := range item.Unfinished {
		if before := m.byID[id]; !m.isOfOtherBranch(before) {
			add("after:", before.Text)
		}
	}
	add("mitigation:", item.Mitigation)
	add("owner:", item.Owner)
	add("tags:", strings.Join(item.Tags, ", "))
	return remarks
}
