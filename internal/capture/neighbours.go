package capture

import (
	"slices"

	"github.com/stateport/stateport/timeline"
)

// Neighbour is another conversation that is at work in this worktree.
type Neighbour struct {
	// Title is what it is working on, and Files are those that it has edited.
	Title string
	Files []string
}

// Neighbours returns the other conversations here that are running, or may be.
func (c *Conversation) Neighbours(history *timeline.History) (neighbours []Neighbour) {
	for _, held := range c.followed(history) {
		p := held.port
		if c.is(held.session) || held.session.StartedBy == c.event.Session || p.Status != timeline.Active || p.Worktree != c.Worktree() {
			continue
		}
		t := history.Thread(p)
		if found := c.thread(t, held.session); !found.Running && !found.MayRun || history.Tip(p, true) != p {
			continue
		}
		neighbour := Neighbour{Title: t.Title}
		for ; p != nil; p = earlierPort(history, p) {
			for _, event := range p.Events {
				if event.Type == timeline.Edit && event.Conversation == held.session.ID {
					neighbour.Files = append(neighbour.Files, event.Files...)
				}
			}
		}
		slices.Sort(neighbour.Files)
		neighbour.Files = slices.Compact(neighbour.Files)
		neighbours = append(neighbours, neighbour)
	}
	return neighbours
}

// earlierPort returns the port in this worktree that a conversation left for this one, or nil.
func earlierPort(history *timeline.History, p *timeline.Port) *timeline.Port {
	if p.Parent == nil || !p.Parent.SameWork {
		return nil
	}
	if parent := history.Port(p.Parent.PortID); parent != nil && parent.Worktree == p.Worktree && p.Events[0].After(parent.Events[0]) {
		return parent
	}
	return nil
}
