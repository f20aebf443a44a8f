package agent

import (
	"slices"
	"time"
)

// Session is what a transcript says about its conversation.
type Session struct {
	ID          string    `json:"id,omitempty"`
	Dir         string    `json:"dir,omitempty"` // where it began
	Branch      string    `json:"branch,omitempty"`
	Started     time.Time `json:"started,omitzero"`
	Updated     time.Time `json:"updated,omitzero"`
	Compactions int       `json:"compactions,omitempty"`
	Restarts    int       `json:"restarts,omitempty"` // how often the user took back every prompt
	Subagent    bool      `json:"subagent,omitempty"`
	Spawned     []string  `json:"spawned,omitempty"` // subagents' ids, where they are needed to find them
}

// Cursor is a place in a transcript, with all that must be remembered to read
// on from there. It can be kept as JSON.
type Cursor struct {
	Offset int64 `json:"offset"`
	// Head is a checksum of the file's beginning and of what comes just before Offset. It tells a
	// file that has grown from one that was written afresh, or cut short and then continued.
	Head    uint32  `json:"head"`
	Session Session `json:"session"`
	Turn    Turn    `json:"turn,omitzero"`
	Calls   []Call  `json:"calls,omitempty"`
	// Detached holds the commands that run in the background, which may outlast their turn.
	Detached []Call `json:"detached,omitempty"`
	Steps    []Step `json:"steps,omitempty"`
	// MarksTurns is set once the host has said that a turn began.
	MarksTurns bool `json:"marks_turns,omitempty"`
	// SelfStarted is set while a turn that the user did not begin may be under way, with nothing to show for it yet.
	SelfStarted bool `json:"self_started,omitempty"`
	// Objective is a checksum of the conversation's latest goal, which hosts restate.
	Objective uint32 `json:"objective,omitempty"`
	// Recent holds the latest facts' keys, since hosts write some things twice.
	Recent []string `json:"recent,omitempty"`
	// Prompts holds the latest prompts that stand, in case the user takes some back.
	Prompts []PromptRef `json:"prompts,omitempty"`
	// Left holds the latest that were taken back, in case the user returns to them.
	Left []PromptRef `json:"left,omitempty"`
	Tree Tree        `json:"tree,omitzero"`
	// Limit is what refused the last request, if nothing has happened since, and Allowance what the host last reported.
	Limit     *Limit    `json:"limit,omitempty"`
	Allowance Allowance `json:"allowance,omitzero"`
	// ReplayUntil is when a host will have finished repeating old messages.
	ReplayUntil time.Time `json:"replay_until,omitzero"`
}

// Turn is the state of a turn that has not ended. It is zero between turns.
type Turn struct {
	Key string    `json:"key"` // of the last thing that happened
	At  time.Time `json:"at"`
	// Said is the agent's latest message, and SaidKey and SaidAt are its key and time until it is added as progress.
	Said      string    `json:"said,omitempty"`
	SaidKey   string    `json:"said_key,omitempty"`
	SaidAt    time.Time `json:"said_at,omitzero"`
	MayBeOver bool      `json:"rested,omitempty"` // nothing has happened since Said
	// Interjected is a checksum of the last thing that happened, if that was the user typing.
	Interjected uint32 `json:"interjected,omitempty"`
	Failed      Ending `json:"failed,omitempty"`  // how the turn ends unless it goes on
	Awaited     bool   `json:"awaited,omitempty"` // a goal has begun it, ahead of the host's own mark
	Planned     bool   `json:"planned,omitempty"` // the plan has changed
}

// Call is a tool call that waits for its result, or a message that waits to be delivered.
type Call struct {
	ID   string `json:"id"`
	Fact Fact   `json:"fact"`
}

// Redacted returns the cursor with every text in it passed through redact.
func (c Cursor) Redacted(redact func(string) string) Cursor {
	c = c.clone()
	c.Turn.Said = redact(c.Turn.Said)
	for i := range c.Calls {
		fact := &c.Calls[i].Fact
		fact.Command.Line, fact.Text, fact.Answers = redact(fact.Command.Line), redact(fact.Text), redact(fact.Answers)
	}
	for i := range c.Detached {
		command := &c.Detached[i].Fact.Command
		command.Line = redact(command.Line)
	}
	for i := range c.Steps {
		c.Steps[i].Text = redact(c.Steps[i].Text)
	}
	return c
}

func (c Cursor) clone() Cursor {
	c.Tree.Parents, c.Detached = slices.Clone(c.Tree.Parents), slices.Clone(c.Detached)
	c.Calls, c.Steps, c.Recent = slices.Clone(c.Calls), slices.Clone(c.Steps), slices.Clone(c.Recent)
	c.Session.Spawned, c.Prompts, c.Left = slices.Clone(c.Session.Spawned), slices.Clone(c.Prompts), slices.Clone(c.Left)
	return c
}
