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
		if c.is(held.session) || held.session.StartedBy == c.event.Session || p.Status != timeline.Active || p.Worktree != c.Worktree {
			continue
		}
		t := history.Thread(p)
		if runs, mayRun := c.clients(t, held.session); !runs && !mayRun || history.Tip(p) != p {
			continue
		}
		neighbour := Neighbour{Title: t.Title}
		for _, event := range p.Events {
			if event.Type == timeline.Edit && event.Conversation == held.session.ID {
				neighbour.Files = append(neighbour.Files, event.Files...)
			}
		}
		for _, earlier := range history.Lineage(p) {
			if earlier != p && earlier.Worktree == p.Worktree && earlier.Events[0].Conversation == held.session.ID {
				neighbour.Files = append(neighbour.Files, earlier.Activity.Edited...)
			}
		}
		slices.Sort(neighbour.Files)
		neighbour.Files = slices.Compact(neighbour.Files)
		neighbours = append(neighbours, neighbour)
	}
	return neighbours
}
