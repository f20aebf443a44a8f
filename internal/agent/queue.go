package agent

import (
	"slices"

	"github.com/stateport/stateport/timeline"
)

// Queue notes a message that the user typed while the agent was at work, and
// that waits to be delivered. It is told even if the turn is cut off first.
func (s *Story) Queue(text string) {
	if text != "" && s.Turn.Key != "" && len(s.Calls) < maxCalls {
		queued := Fact{Kind: Prompt, Key: s.key(""), At: s.Session.Updated, Text: Abridged(text), Via: timeline.ViaMeanwhile}
		s.Calls = append(s.Calls, Call{ID: queued.Key, Fact: queued})
	}
}

// Deliver tells the queued message with that text, or the oldest if text is empty.
func (s *Story) Deliver(text string) {
	if queued, ok := s.unqueue(text); ok {
		s.userSays(queued.Key, queued)
	}
}

// ClearQueue drops the queued messages, which the user took back.
func (s *Story) ClearQueue() { s.Calls = slices.DeleteFunc(s.Calls, Call.queued) }

func (s *Story) unqueue(text string) (Fact, bool) {
	for _, call := range s.Calls {
		// The queued text may have been redacted since.
		if call.queued() && (text == "" || PromptSum(text) == PromptSum(call.Fact.Text)) {
			return s.Take(call.ID)
		}
	}
	return Fact{}, false
}

func (c Call) queued() bool { return c.Fact.Via == timeline.ViaMeanwhile }
