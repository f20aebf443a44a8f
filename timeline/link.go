package timeline

import "slices"

// A thread is a port and the ports that continue it. Each link is stored: in the
// child's header if it was known when that was opened, and otherwise in a Link event.

// Parent names the event that a port continues from.
type Parent struct {
	PortID  string `json:"port_id"`
	EventID string `json:"event_id"`
	// KeepFailures carries over the failures that came after that event.
	KeepFailures bool `json:"keep_failures,omitempty"`
	// SameWork says that the port goes on with its parent's work. Without it, a port
	// that someone started leaves behind whatever came after the event.
	SameWork bool `json:"same_work,omitempty"`
	// Reason is empty if someone named the parent of a new port, or a conversation went on in its next port.
	Reason Reason `json:"reason,omitempty"`
}

// Reason says why one conversation was taken to continue another's work.
type Reason string

// No other evidence makes a link: a wrong split costs a line in a list, and a wrong merge hands on the wrong task.
const (
	Launched Reason = "launch"
	Relayed  Reason = "relay"
	Forked   Reason = "fork"
	// Requested is a first request that only says to go on, or names the thread.
	Requested Reason = "request"
	// SharedFiles is a conversation that was given the thread's capsule and then edited its files.
	SharedFiles Reason = "edits"
	// Chosen is a link that a person or an agent made with a command.
	Chosen Reason = "command"
)

// LinkTo returns the link for a port that goes on from the end of this one.
func LinkTo(p *Port, why Reason) *Parent {
	return &Parent{PortID: p.ID, EventID: p.Last().EventID, SameWork: true, Reason: why}
}

// LinkEvent returns the event that gives each port, by id, its parent. A nil parent parts a port from its thread.
func LinkEvent(links map[string]*Parent, claim Claim) *Event {
	text := "Judged which ports of an earlier release continue one another."
	for id, parent := range links {
		if len(links) == 1 && parent == nil {
			text = "Port " + id + " begins a thread of its own."
		} else if len(links) == 1 {
			text = "Port " + id + " continues " + parent.PortID + "."
		}
	}
	return &Event{Type: Link, Text: text, Claim: claim, Links: links}
}

// resetLinks gives each port the parent in its header, since it may have been part of another History.
func (h *History) resetLinks() {
	for _, p := range h.ports {
		if p.link.applied {
			p.Parent = p.link.header
		}
		p.link = portLink{header: p.Parent, applied: true}
	}
}

// portLink is what NewHistory has found out about a port's parent.
type portLink struct {
	header *Parent
	// applied says that Port.Parent may differ from header, and decided that a Link event has set it.
	applied, decided bool
}

// applyLinks sets each port's Parent. The last Link event wins, and what came through git cannot change the user's own ports.
func (h *History) applyLinks() {
	for _, e := range h.events {
		for id, parent := range e.Links {
			if p := h.byID[id]; p != nil && e.Type == Link && (p.Shared || !e.Shared) {
				p.Parent, p.link.decided = parent, true
			}
		}
	}
	for _, p := range slices.Backward(h.ports) {
		if p.isUnjudged() {
			p.Parent = h.judge(p)
		}
	}
	for _, p := range h.ports {
		if p.Parent != nil {
			h.children[p.Parent.PortID] = append(h.children[p.Parent.PortID], p)
		}
		if first := p.link.header; p.link.decided && first != nil && (p.Parent == nil || p.Parent.PortID != first.PortID) && p.Automatic {
			p.Title = h.Title(p) // it may have been opened under that of the thread which it has left
		}
	}
}

// LinkWasDecided reports whether a Link event has joined or parted the port, after which nothing is inferred.
func (p *Port) LinkWasDecided() bool { return p.link.decided }

// isUnjudged reports whether an earlier release wrote the port. Its header names
// the thread that its conversation was briefed on, whether or not it went on with that.
func (p *Port) isUnjudged() bool {
	return p.Automatic && !p.link.decided && p.link.header != nil && !p.link.header.SameWork
}

// Unjudged returns the links of the user's own ports from earlier releases that
// no event holds yet. Once one does, a later change of the rules cannot move them.
func (h *History) Unjudged() map[string]*Parent {
	links := map[string]*Parent{}
	for _, p := range h.ports {
		if p.isUnjudged() && !p.Shared && h.byID[p.link.header.PortID] != nil {
			links[p.ID] = p.Parent
		}
	}
	return links
}

// judge returns the link that today's rules make for a port from an earlier release, or nil.
func (h *History) judge(p *Port) *Parent {
	parent, link := h.parent(p), *p.link.header
	if parent == nil || parent.Done || !p.Events[0].After(parent.Events[0]) {
		return nil
	}
	t := h.Thread(parent)
	link.SameWork, link.Reason = true, Requested
	pointed, sure := PointsAt(p.Activity.Request, []Thread{t}, &t)
	switch {
	case sure, pointed != nil && t.Waits(), p.Activity.Request == "" && h.inheritsTitle(p):
		return &link
	case t.IsContinuedBy(p.Activity.Edited) && parent.Activity.LastWork <= EventNumber(link.EventID) && !headMoved(t.head, p):
		link.Reason = SharedFiles
		return &link
	case t.State == HasNextStep && p.Events[0].Conversation == "":
		return p.link.header // the first release handed the next step on to it, under a new title
	}
	return nil
}

// headMoved reports whether a port began on another commit than the given one.
func headMoved(head string, p *Port) bool {
	began := p.Events[0].Snapshot
	return head != "" && began != nil && began.Head != "" && began.Head != head
}

func (h *History) parent(p *Port) *Port {
	if p.Parent == nil {
		return nil
	}
	return h.byID[p.Parent.PortID]
}

// Lineage returns a port's ancestors, oldest first, and then the port.
func (h *History) Lineage(p *Port) []*Port {
	lineage := []*Port{p}
	// Each step of a chain is to an older port, unless someone joined two by hand. Only then can there be a ring.
	mayRing := false
	for parent := h.parent(p); parent != nil; p, parent = parent, h.parent(parent) {
		if mayRing = mayRing || !p.Events[0].After(parent.Events[0]); mayRing && slices.Contains(lineage, parent) {
			break
		}
		lineage = append(lineage, parent)
	}
	slices.Reverse(lineage)
	return lineage
}

// Children returns the ports that continue one, newest first. The caller must not change the slice.
func (h *History) Children(p *Port) []*Port { return h.children[p.ID] }

// rewinds reports whether someone opened the port at an event of its parent, leaving behind what came after.
func (p *Port) rewinds() bool { return !p.Automatic && !p.Parent.SameWork }

// opensSubject reports whether a child was started under a new title. It inherits the next step and the notes, but not the conversation.
func (h *History) opensSubject(p *Port) bool { return !p.Parent.SameWork && !h.inheritsTitle(p) }

// subject returns the end of a lineage that is on one subject: from the last port that opens one.
func (h *History) subject(lineage []*Port) []*Port {
	for i := len(lineage) - 1; i > 0; i-- {
		if p := lineage[i]; h.opensSubject(p) {
			return lineage[i:]
		}
	}
	return lineage
}

// Tip returns the port in which a port's work has last gone on, which may be the port itself.
func (h *History) Tip(p *Port) *Port {
	for range len(h.ports) { // parents may form a ring
		heir := h.heir(p)
		if heir == nil {
			break
		}
		p = heir
	}
	return p
}

// heir returns the child that has taken over a port's work. It is nil if there
// is none, or if the work has gone on in the port as well.
func (h *History) heir(p *Port) *Port {
	for _, child := range h.children[p.ID] {
		sameConversation := child.Events[0].Conversation == p.Events[0].Conversation
		switch {
		case p.Status == Active && child.Parent.Reason != Chosen && (!p.Automatic || !child.Automatic || sameConversation):
			// The port stays open while the work also goes on in another worktree.
		case child.rewinds(), p.Activity.LastWork <= EventNumber(child.Parent.EventID):
			return child
		}
	}
	return nil
}
