package timeline

import (
	"cmp"

	"github.com/stateport/stateport/internal/text/prose"
)

// Notice is a message that a client, an app around it or another agent sent in the
// user's place. It is never stored: [NewHistory] gives this type to such a Prompt.
// So in a History, the text of every Prompt is a person's own words.
const Notice Type = "notice"

// attribute corrects an event that an earlier release put down to the user, and the title that it drew from it.
func (h *History) attribute(e *Event) {
	switch {
	case e.Forgotten:
	case e.Type == Prompt && e.Answers == "" && e.Text != "":
		if own := prose.OwnWords(e.Text); own == "" {
			disown(e)
		} else if own != e.Text {
			e.Text = own
		}
	case e.Type == Intent && e.Claim == Inferred && prose.OpensAsClient(e.Text):
		p := h.byID[e.PortID]
		title := p.Activity.Title
		if p.Lacks == 0 {
			title = TitleOf(p.Events)
		}
		if parent := h.parent(p); parent != nil && (title == "" || p.Parent.SameWork) {
			title = parent.Title
		}
		if title = cmp.Or(title, Untitled); title != e.Text {
			p.Title, e.Text = title, title
		}
	}
}

func disown(prompt *Event) { prompt.Type, prompt.Claim, prompt.Via = Notice, Inferred, "" }
