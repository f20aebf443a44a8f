package room

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// text returns recorded text, without its secrets, as part of a line of Markdown.
// A viewer would take any tag in it for HTML.
func (in Input) text(recorded string) string {
	return strings.ReplaceAll(prose.Text(in.Redact(recorded)), "<", "&lt;")
}

func (in Input) replay() string {
	state, p := in.State, in.State.Port
	var out strings.Builder
	fmt.Fprintf(&out, "# Replay: %s\n\n- Port: %s, %s\n- From %s to %s\n",
		in.text(state.Title), p.ID, p.Status, prose.Time(p.CreatedAt), prose.Time(p.Last().CreatedAt))
	if p.Branch != "" {
		fmt.Fprintf(&out, "- Branch: %s\n", in.text(p.Branch))
	}
	if p.Parent != nil {
		fmt.Fprintf(&out, "- Continues [%s](../%[1]s/replay.md) from %s\n", p.Parent.PortID, p.Parent.EventID)
	}
	if state.Next != nil {
		fmt.Fprintf(&out, "\n## Next\n\n%s\n", in.text(state.Next.Text))
	}
	out.WriteString("\n## Timeline\n\n")
	for _, e := range p.Events {
		fmt.Fprintf(&out, "- `%s` **%s** %s\n", e.EventID, in.text(string(e.Type)), in.describe(e))
	}
	fmt.Fprintf(&out, "\nContinue from any event: `stateport continue %s --from evt-0001`\n", p.ID)
	return out.String()
}

func (in Input) decisions() string {
	var out strings.Builder
	for _, e := range in.State.Port.Events {
		if e.Type == timeline.Decision {
			fmt.Fprintf(&out, "- `%s` %s\n", e.EventID, in.describe(e))
		}
	}
	if out.Len() == 0 {
		return "# Decisions\n\nNone were recorded in this port.\n"
	}
	return "# Decisions\n\n" + out.String()
}

// describe gives an event on one line of Markdown.
func (in Input) describe(e *timeline.Event) string {
	text := in.text(e.Text)
	if e.Type == timeline.Handoff && in.State.Port.Done {
		text = "The work is finished."
	}
	if e.Command != nil {
		text = prose.Code(in.Redact(e.Command.Line)) + " " + in.Redact(outcome(e.Command))
	}
	if e.Why != "" {
		text += " Why: " + in.text(e.Why)
	}
	remarks := []string{e.ID, prose.Time(e.CreatedAt), in.text(string(e.Claim))}
	if e.Author != "" {
		remarks = append(remarks, "via "+in.text(e.Author))
	}
	if len(e.Files) > 0 {
		remarks = append(remarks, in.Redact(prose.List(e.Files, 10)))
	}
	if by := in.State.RetiredBy(e); by != nil && by.Update == nil {
		remarks = append(remarks, "superseded by "+by.ID)
	} else if by != nil {
		remarks = append(remarks, "retired")
	}
	return text + " (" + strings.Join(remarks, "; ") + ")"
}

func outcome(c *timeline.Command) string {
	if c.ExitCode == nil {
		return term.Line(string(c.Outcome))
	}
	return fmt.Sprintf("%s, exit %d", term.Line(string(c.Outcome)), *c.ExitCode)
}

// changedFiles gives one name on each line, exactly, unless it holds a control character.
func (in Input) changedFiles() string {
	var paths []string
	for _, e := range in.State.Port.Events {
		if e.Type == timeline.Closed || e.Type == timeline.Edit {
			paths = append(paths, e.Files...)
		}
	}
	slices.Sort(paths)
	var out strings.Builder
	for _, path := range slices.Compact(paths) {
		if strings.ContainsFunc(path, func(r rune) bool { return r < ' ' || 0x7f <= r && r < 0xa0 }) {
			path = strconv.Quote(path)
		}
		out.WriteString(in.Redact(path) + "\n")
	}
	return out.String()
}

func (in Input) commands() string {
	var out strings.Builder
	for _, e := range in.State.Port.Events {
		c := e.Command
		if c == nil {
			continue
		}
		fmt.Fprintf(&out, "%s %s %s", e.EventID, e.CreatedAt.UTC().Format(time.RFC3339), in.Redact(outcome(c)))
		if c.DurationMS > 0 {
			fmt.Fprintf(&out, ", %s", time.Duration(c.DurationMS)*time.Millisecond)
		}
		if c.Dir != "" {
			fmt.Fprintf(&out, ", in %s", term.Line(in.Redact(c.Dir)))
		}
		fmt.Fprintf(&out, "\n  $ %s\n", term.Line(in.Redact(c.Line)))
		for line := range strings.Lines(term.Block(in.Redact(c.Output))) {
			fmt.Fprintf(&out, "  | %s\n", strings.TrimRight(line, "\r\n"))
		}
	}
	if out.Len() == 0 {
		return "No commands were recorded in this port. `stateport run -- COMMAND` records one.\n"
	}
	return out.String()
}
