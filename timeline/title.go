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
	withdrawn := map[string]bool{}
	for _, event := range events {
		for _, name := range event.Withdraws {
			withdrawn[name] = event.Via != ViaReturn
		}
	}
	loneCommand := ""
	for _, event := range events {
		var title string
		switch {
		case event.Forgotten, withdrawn[event.UID], withdrawn[event.Source]:
		case event.Type == Prompt && event.Answers == "":
			title = prose.Title(prose.OwnWords(event.Text))
		case event.Type == Proposal:
			title = prose.Title(event.Text)
		case event.Type == Summary:
			title = prose.FirstStatement(event.Text)
		}
		if strings.HasPrefix(title, "/") && !strings.Contains(title, " ") {
			loneCommand = cmp.Or(loneCommand, title)
		} else if title != "" {
			return title
		}
	}
	return loneCommand
}

// ownTitle returns a port's title. One that was drawn from a conversation is drawn
// again, since that may have opened with a greeting or with a request that was taken back.
func (h *History) ownTitle(p *Port) string {
	if parent := h.parent(p); parent != nil && p.updates.renamedBy == nil && parent.SameSubject(p) {
		if p.isJudged() && h.outline(p).request != nil {
			return cmp.Or(prose.Title(h.outline(p).request.Text), p.Title)
		}
		return p.Title
	}
	spoke := slices.ContainsFunc(p.Events, func(e *Event) bool { return (e.Type == Prompt || e.Type == Notice) && e.Text != "" })
	if !spoke || p.TitleClaim() != Inferred || p.Events[0].Forgotten {
		return p.Title
	}
	standing := slices.DeleteFunc(slices.Clone(p.Events), func(e *Event) bool { return h.WithdrawnBy(e) != nil })
	return cmp.Or(TitleOf(standing), Untitled)
}
