package timeline

import "slices"

// Via says how the user's words reached the agent. It is empty for a message that began a turn.
type Via string

// The other ways in which a user speaks.
const (
	// ViaMeanwhile is a message typed while the agent was at work.
	ViaMeanwhile Via = "meanwhile"
	// ViaRefusal is the reason given for refusing a tool call, which Event.Answers describes.
	ViaRefusal Via = "refusal"
	// ViaForm is the answer to the question in Event.Answers, which the agent asked in a form.
	ViaForm Via = "form"
)

// The kinds of Withdrawal, other than the user taking their words back.
const (
	// ViaClient says that a prompt which a hook recorded was not the user's. It then reads as a [Notice].
	ViaClient Via = "client"
	// ViaReturn says that the user went back to what they had withdrawn, so that it stands again.
	ViaReturn Via = "return"
)

// EmptyPlan is the text of a Plan event after the agent has removed every item.
const EmptyPlan = "No items."

// IsSpeech reports whether events of this type hold what the user or the agent
// said, and not what was done. Only speech can be withdrawn.
func (t Type) IsSpeech() bool {
	return slices.Contains([]Type{Prompt, Progress, Reply, Plan, Proposal, Summary}, t)
}

// Speaker says who spoke and how, in words that the event's Answers can follow.
// Only what this user's own store holds is put down to "User".
func (e *Event) Speaker() string {
	switch {
	case e.Shared:
		return "Shared note"
	case e.Type == Proposal:
		return "Agent's proposed plan"
	case e.Type == Plan:
		return "Agent's checklist"
	case e.Type == Summary:
		return "Agent's summary so far"
	case e.Type == Notice:
		return "Agent's client"
	case e.Type != Prompt:
		return "Agent"
	case e.Via == ViaMeanwhile:
		return "User, in mid-turn"
	case e.Via == ViaForm:
		return "User, answering"
	case e.Via == ViaRefusal && e.Answers == "":
		return "User, refusing a tool call"
	case e.Via == ViaRefusal:
		return "User, refusing"
	}
	return "User"
}

// Conversation is what was said and touched since the work took its present title.
type Conversation struct {
	// Dialogue holds all speech, the agent's commands and edits, and each Stopped event.
	Dialogue []*Event
	Prompts  []*Event
	// Reply is the last thing that the agent said, which in a turn that broke off is a Progress event.
	Reply, Plan *Event
	// Stopped is set if the conversation broke off and nothing has been said since.
	Stopped *Event
	// Touches are the events whose Files were edited.
	Touches []*Event
}

// take adds an event, if it is part of a conversation.
func (c *Conversation) take(e *Event) {
	if e.Type.IsSpeech() || e.Type == Ran || e.Type == Edit || e.Type == Stopped || e.Command != nil && e.Author != "" {
		c.Dialogue = append(c.Dialogue, e)
	}
	switch e.Type {
	case Prompt:
		c.Prompts, c.Stopped = append(c.Prompts, e), nil
	case Reply, Progress:
		c.Reply = e
		if c.Stopped != nil && e.CreatedAt.After(c.Stopped.CreatedAt) {
			c.Stopped = nil
		}
	case Plan:
		c.Plan = e
		if e.Text == EmptyPlan {
			c.Plan = nil
		}
	case Stopped:
		c.Stopped = e
	case Edit:
		c.Touches = append(c.Touches, e)
	case Closed:
		// Without a tree the list is a version 1 port's, which cannot be trusted.
		if e.Snapshot != nil && e.Snapshot.Tree != "" {
			c.Touches = append(c.Touches, e)
		}
	}
}

// WithdrawnBy returns the Withdrawal that took an event back, or nil.
func (h *History) WithdrawnBy(e *Event) *Event { return h.withdrawals[e.UID] }

// noteWithdrawal settles whose words an event holds, and what it takes back. It
// passes over a shared withdrawal: nobody takes back another person's words.
func (h *History) noteWithdrawal(e *Event) {
	h.attribute(e)
	if e.Type != Withdrawal || e.Shared {
		return
	}
	withdraw := func(target *Event) {
		switch {
		case e.Via == ViaClient:
			if target.Type == Prompt {
				disown(target)
			}
		case e.Via == ViaReturn:
			delete(h.withdrawals, target.UID)
		case target.Type.IsSpeech() || target.Type == Stopped:
			h.withdrawals[target.UID] = e
		}
	}
	sources := map[string]bool{}
	for _, name := range e.Withdraws {
		if target := h.byUID[name]; target != nil {
			withdraw(target)
		} else if name != "" {
			sources[name], h.withdrawals[name] = true, e // it may be the UID of an event that was not read
			if e.Via == ViaReturn {
				delete(h.withdrawals, name)
			}
		}
	}
	for _, earlier := range slices.Backward(h.byID[e.PortID].through(e.EventID)) {
		if len(sources) == 0 {
			break
		}
		if sources[earlier.Source] {
			delete(sources, earlier.Source)
			withdraw(earlier)
		}
	}
}

// Withdrawn reports whether an event was taken back. In a view that is rewound
// to before the withdrawal, it was not.
func (s *State) Withdrawn(e *Event) bool {
	withdrawal := s.history.WithdrawnBy(e)
	return withdrawal != nil && (s.From == nil || !withdrawal.After(s.From))
}
