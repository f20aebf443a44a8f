package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

type timelineCommand struct {
	Port string `arg:"" optional:"" help:"A port id, a prefix of one, or latest."`
	All  bool   `help:"Also list what the port inherits, and the replies, edits and plain commands from transcripts."`
	Type string `placeholder:"TYPE" help:"List only events of this type."`

	Dialogue bool   `help:"Print what the user and the agent said, in order and without tool output."`
	Page     int    `placeholder:"N" help:"With --dialogue, the page to print (default: the last)."`
	From     string `placeholder:"EVENT" help:"With --dialogue, stop at this event."`
}

func (c *timelineCommand) Run(s *session) error {
	switch {
	case c.Dialogue && c.Type != "":
		return usagef("--dialogue prints all that was said, so it does not go with --type")
	case c.Dialogue:
		return s.answer(func(e *engine.Engine) (project.Answer, error) {
			return project.ReadDialogue(e, engine.Place{Port: c.Port, From: c.From}, c.Page)
		})
	case c.Page != 0 || c.From != "":
		return usagef("--page and --from need --dialogue")
	}
	e, err := s.engine()
	if err != nil {
		return err
	}
	only := strings.ToLower(c.Type)
	listed, err := project.ReadTimeline(e, c.Port, c.All, timeline.Type(only))
	if err != nil {
		return err
	}
	// A port may hold types that this version does not know, so only an empty result shows a mistake.
	if known := eventTypes(); only != "" && len(listed.Events) == 0 && !slices.Contains(known, only) {
		return usagef("no event has the type %q%s\nThe types are: %s", c.Type, prose.Suggest(only, known), strings.Join(known, ", "))
	}
	return s.result(listed, func() {
		p := listed.Port
		s.printf("%s  %s", s.out.Paint(term.Bold, term.Line(prose.Clip(p.Title, 200))), s.out.Paint(term.Dim, p.ID+", "+string(p.Status)))
		events := listed.Events
		if !c.All && c.Type == "" {
			events = slices.DeleteFunc(slices.Clone(events), isRoutine)
		}
		s.eventTable(p, events)
		if len(listed.Events) == 0 {
			s.sayf("It has no events of that type.")
		}
		if hidden := len(listed.Events) - len(events); hidden > 0 {
			s.sayf("%s from transcripts left out; add --all.", prose.Count(hidden, "event"))
		}
	})
}

// isRoutine reports whether an event is listed only with --all.
func isRoutine(e *timeline.Event) bool {
	return e.Type == timeline.Reply || e.Type == timeline.Progress || e.Type == timeline.Summary || e.Type == timeline.Edit || e.Type == timeline.Ran && !e.IsCheck()
}

func eventTypes() []string {
	return strings.Fields(`mark decision failed verified next goal task rule risk question map update
		intent change closed handoff prompt progress reply command edit plan proposal summary withdrawal stopped`)
}

// eventTable lists events, one on each line. A narrow terminal goes without the
// short ids and the authors, to leave room for the text. Events that p inherits go
// without their numbers, which commands would take for those of its own events.
func (s *session) eventTable(p *timeline.Port, events []*timeline.Event) {
	const roomy = 80
	narrow := s.out.Width() > 0 && s.out.Width() < roomy
	severalPorts := slices.ContainsFunc(events, func(e *timeline.Event) bool { return e.PortID != p.ID })
	byAgents := slices.ContainsFunc(events, func(e *timeline.Event) bool { return e.Author != "" })
	rows := make([][]term.Cell, len(events))
	for i, e := range events {
		number, id, author := e.EventID, e.ID, ""
		if e.PortID != p.ID {
			number = "earlier"
		}
		switch {
		case narrow && severalPorts: // only the short id says which event it is
			number = ""
		case narrow:
			id = ""
		case byAgents:
			author = cmp.Or(e.Author, "user")
		}
		rows[i] = []term.Cell{
			{Text: number, Colour: term.Dim}, {Text: id, Colour: term.Dim}, {Text: prose.Ago(e.CreatedAt, s.Now()), Colour: term.Dim},
			{Text: author, Colour: term.Dim}, {Text: string(e.Type), Colour: term.ColourOf(string(e.Type))}, {Text: summary(e)},
		}
	}
	s.out.Table(rows)
}

// summary is an event's text, with what its type does not already say.
func summary(e *timeline.Event) string {
	switch c := e.Command; {
	case c != nil && c.ExitCode != nil && *c.ExitCode != 0:
		return fmt.Sprintf("%s (exit %d)", c.Line, *c.ExitCode)
	case c != nil && e.Type == timeline.Ran:
		return fmt.Sprintf("%s (%s)", c.Line, c.Outcome)
	case c == nil && e.Type == timeline.Verified:
		return e.Text + " (claimed)"
	case e.Answers != "":
		return e.Text + " (to: " + e.Answers + ")"
	case e.Why != "":
		return e.Text + " (why: " + e.Why + ")"
	}
	return e.Text
}
