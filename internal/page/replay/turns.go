package replay

import (
	"cmp"

	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/timeline"
)

// turn is a prompt and what the agent did about it. Its numbers index the port's events.
type turn struct {
	prompt, last int
	// lastWords is the last thing that the agent said in it, or 0.
	lastWords int
}

func beginsTurn(e *timeline.Event) bool { return e.Type == timeline.Prompt && e.Via == "" }

// isStep reports whether an event is part of an agent's work between a prompt and its reply.
func isStep(e *timeline.Event) bool {
	return e.Command != nil && e.Author != "" || e.Type == timeline.Edit || e.Type == timeline.Progress || e.Type == timeline.Plan
}

func failed(e *timeline.Event) bool {
	return e.Command != nil && e.Command.Failing()
}

// findTurns also gives a turn to an agent that was launched on the port, and so went to work with no prompt.
func findTurns(events []*timeline.Event) (turns []turn) {
	for i, e := range events {
		speaks := e.Type == timeline.Reply || e.Type == timeline.Progress
		if beginsTurn(e) {
			turns = append(turns, turn{prompt: i})
		} else if turns == nil && (speaks || e.Type == timeline.Edit) {
			turns = append(turns, turn{})
		}
		if turns == nil || !isStep(e) && !e.Type.IsSpeech() && e.Type != timeline.Stopped {
			continue
		}
		t := &turns[len(turns)-1]
		t.last = i
		if speaks {
			t.lastWords = i
		}
	}
	return turns
}

// isClosing reports whether the event at that index is one of those with which Stateport
// ended a port unasked. They bear the name of whichever agent's hook was running.
func (in Input) isClosing(i int) bool {
	events := in.Port.Events
	n := len(events)
	if n < 2 || events[n-2].Type != timeline.Closed || events[n-2].Claim != timeline.Inferred {
		return false
	}
	return i >= n-2 || i == n-3 && events[i].Type == timeline.Next && events[i].Claim == timeline.Inferred
}

// author returns the agent through which the event at that index came, or "".
func (in Input) author(i int) string {
	if in.isClosing(i) {
		return ""
	}
	return in.Port.Events[i].Author
}

// writer says whose the event at that index is.
func (in Input) writer(i int) string {
	if in.isClosing(i) {
		return "Stateport"
	}
	return in.Redact.Writer(in.Port.Events[i])
}

// handovers names, by the index of an agent's first event, the other agent that was at work before.
func (in Input) handovers() map[int]string {
	working, from := "", map[int]string{}
	if page.Continued(in.History, in.Port) != nil {
		working = page.LastAgent(in.inherited())
	}
	for i := range in.Port.Events {
		author := in.author(i)
		if author != "" && working != "" && author != working {
			from[i] = in.Redact.Author(working)
		}
		working = cmp.Or(author, working)
	}
	return from
}
