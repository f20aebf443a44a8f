package agent

import (
	"slices"

	"github.com/stateport/stateport/timeline"
)

// Queue notes a message that the user typed while the agent was at work, and
// that waits to be delivered. It is added even if the turn is cut off first.
func (b *Builder) Queue(text string) {
	if text != "" && b.Turn.Key != "" && len(b.Calls) < maxCalls {
		queued := Fact{Kind: Prompt, Key: b.key(""), At: b.Session.Updated, Text: Abridged(text), Via: timeline.ViaMeanwhile}
		b.Calls = append(b.Calls, Call{ID: queued.Key, Fact: queued})
	}
}

// Deliver adds the queued message with that text, or the oldest if text is empty.
func (b *Builder) Deliver(text string) {
	if queued, ok := b.unqueue(text); ok {
		b.addPrompt(queued.Key, queued)
	}
}

// ClearQueue drops the queued messages, which the user took back.
func (b *Builder) ClearQueue() { b.Calls = slices.DeleteFunc(b.Calls, Call.queued) }

func (b *Builder) unqueue(text string) (Fact, bool) {
	for _, call := range b.Calls {
		// The queued text may have been redacted since.
		if call.queued() && (text == "" || PromptSum(text) == PromptSum(call.Fact.Text)) {
			return b.Take(call.ID)
		}
	}
	return Fact{}, false
}

func (c Call) queued() bool { return c.Fact.Via == timeline.ViaMeanwhile }
