package timeline

import "slices"

// A port is renamed or finished by an update whose target is its intent. The
// update may lie in any port, since a paused one is not written again.

// portUpdates is what NewHistory has worked out from those updates.
type portUpdates struct {
	// titles holds the title that the port was opened with, and then each new one.
	titles []string
	// renamedBy and doneBy are the updates in force, or nil.
	renamedBy, doneBy *Event
}

// applyPortUpdates sets each port's Title and Done. It starts afresh, so a port
// may have been part of another History.
func (h *History) applyPortUpdates() {
	for _, p := range h.ports {
		if p.updates.titles != nil {
			p.Title = p.updates.titles[0]
		}
		p.Done, p.updates = false, portUpdates{titles: []string{p.Title}}
	}
	for _, e := range h.events {
		if p := h.updatedPort(e); p != nil {
			p.apply(e)
		}
	}
}

// updatedPort returns the port that an event renames or finishes, or nil. What
// came through git cannot change one of the user's own ports.
func (h *History) updatedPort(e *Event) *Port {
	if e.Update == nil || e.Fields == nil || e.Forgotten {
		return nil
	}
	target := h.byUID[e.Update.Target]
	if target == nil || target.Type != Intent || e.Shared && !target.Shared {
		return nil
	}
	return h.byID[target.PortID]
}

func (p *Port) apply(update *Event) {
	if title := update.Fields.Text; title != "" && slices.Contains(update.Update.Changed, "text") {
		p.Title, p.updates.renamedBy = title, update
		p.updates.titles = append(p.updates.titles, title)
	}
	if slices.Contains(update.Update.Changed, "status") {
		p.Done, p.updates.doneBy = update.Fields.Status.Ended(), nil
		if p.Done {
			p.updates.doneBy = update
		}
	}
}

// TitleClaim says whose word the title is. It is Inferred for one that was
// drawn from a prompt, which must stay as private as the prompt.
func (p *Port) TitleClaim() Claim {
	if p.updates.renamedBy != nil {
		return p.updates.renamedBy.Claim
	}
	return p.Events[0].Claim
}

// DoneBy returns the update that finished the port, or nil. Its status is Done or Dropped.
func (p *Port) DoneBy() *Event { return p.updates.doneBy }
