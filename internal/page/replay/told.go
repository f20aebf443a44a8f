package replay

import (
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/timeline"
)

// briefing is what Stateport told an agent.
type briefing struct {
	Summary     string
	Orientation bool
	Capsules    []source
	Recalled    []source
}

// source is a port whose capsule was given, or an event that was quoted from.
type source struct {
	PortID, EventID, Title string
	Linked                 bool
	Speaker, Text          string
}

// briefing returns nil for an event with which the agent was told nothing. It passes over what has since been forgotten.
func (in Input) briefing(prompt *timeline.Event) *briefing {
	if prompt.Told == nil {
		return nil
	}
	told := page.ToldWith(prompt)
	b := &briefing{Summary: told.String(), Orientation: told.Orientation}
	from := func(p *timeline.Port) source {
		return source{PortID: p.ID, Title: in.Redact.Name(in.History.Title(p)), Linked: in.HasRoom(p.ID)}
	}
	for _, id := range told.Capsules {
		if p := in.History.Port(id); p != nil {
			b.Capsules = append(b.Capsules, from(p))
		}
	}
	for _, uid := range told.Recalled {
		if e := in.History.Event(uid); e != nil && !e.Forgotten {
			quoted := from(in.History.Port(e.PortID))
			quoted.EventID, quoted.Speaker, quoted.Text = e.EventID, in.Redact.Writer(e), in.Redact.Text(e.Text, longestItem)
			b.Recalled = append(b.Recalled, quoted)
		}
	}
	return b
}
