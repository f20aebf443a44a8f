package timeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
)

// Untitled is the title of work that nothing has given a name.
const Untitled = "Untitled work"

// TitleOf returns a title from the first request, summary or proposed plan
// that gives one and that the events do not withdraw, or "". A lone command, which
// may be mistyped, serves only if nothing else does.
func TitleOf(events []*Event) string {
	if e := titleGiver(notWithdrawn(events)); e != nil {
		return titleIn(e)
	}
	return ""
}

func titleGiver(events []*Event) (loneCommand *Event) {
	for _, e := range events {
		if title := titleIn(e); strings.HasPrefix(title, "/") && !strings.Contains(title, " ") {
			loneCommand = cmp.Or(loneCommand, e)
		} else if title != "" {
			return e
		}
	}
	return loneCommand
}

func titleIn(e *Event) string {
	switch {
	case e.Forgotten:
	case e.Type == Prompt && e.Answers == "":
		return prose.Title(prose.OwnWords(e.Text))
	case e.Type == Proposal:
		return prose.Title(e.Text)
	case e.Type == Summary:
		return prose.FirstStatement(e.Text)
	}
	return ""
}

// Title returns what a port's work is called: the last title that someone gave its
// thread, or else the first that its conversations give.
func (h *History) Title(p *Port) string { return h.title(h.Lineage(p)) }

func (h *History) title(lineage []*Port) string {
	lineage = h.subject(lineage)
	for i, p := range slices.Backward(lineage) {
		if p.updates.renamedBy != nil || p.TitleClaim() != Inferred && (i == 0 || !h.inheritsTitle(p)) {
			return p.Title
		}
	}
	for _, p := range lineage {
		switch a := p.Activity; {
		case p.Events[0].Forgotten, !a.Spoke && a.Title == "" && p.Title != Untitled:
			return p.Title
		case a.Title != "" && h.withdrawals[a.TitledBy] == nil:
			return a.Title
		}
	}
	return Untitled
}

// inheritsTitle reports whether a port was opened under a title that its parent has had.
func (h *History) inheritsTitle(p *Port) bool {
	parent := h.parent(p)
	return parent != nil && slices.Contains(parent.updates.titles, p.updates.titles[0])
}
