package agent

import (
	"strings"
	"time"

	"github.com/stateport/stateport/timeline"
)

// Prompt adds the user's words, which begin a turn unless the host marks that itself.
func (s *Story) Prompt(id, text string) {
	if text == "" || s.told(s.key(id)) {
		return
	}
	if s.MarksTurns && s.Turn.Key != "" {
		s.Interject(id, text)
		return
	}
	s.unqueue(text)
	s.close("")
	s.rewindFor(id)
	s.userSays(id, Fact{Text: text})
}

// Interject adds words that the user typed while the agent was at work.
func (s *Story) Interject(id, text string) {
	if text == "" || s.Turn.Interjected == checksum(Abridged(text)) {
		return // it was just delivered from the queue
	}
	s.unqueue(text)
	s.userSays(id, Fact{Text: text, Via: timeline.ViaMeanwhile})
}

// Refuse adds the reason that the user gave for refusing a tool call. The call
// is described in a few words, such as its command line or "Edit main.go".
func (s *Story) Refuse(id, call, reason string) {
	s.userSays(id, Fact{Text: reason, Via: timeline.ViaRefusal, Answers: call})
}

// Answer adds the user's answer to one question of a form. Each question needs an id of its own.
func (s *Story) Answer(id, question, answer string) {
	s.userSays(id, Fact{Text: answer, Via: timeline.ViaForm, Answers: question})
}

func (s *Story) userSays(id string, fact Fact) {
	if fact.Text == "" || s.told(s.key(id)) {
		return
	}
	fact.Kind, fact.Key, fact.Text, fact.Answers = Prompt, s.key(id), Abridged(fact.Text), Abridged(fact.Answers)
	if fact.At.IsZero() {
		fact.At = s.Session.Updated
	}
	ref := fact.Ref()
	if fact.Via == "" {
		ref.Trail = s.Tree.Trail
	}
	s.Prompts = append(s.Prompts[max(len(s.Prompts)+1-maxPrompts, 0):], ref)
	s.act(id)
	s.tell(fact)
	if fact.Via == timeline.ViaMeanwhile {
		s.Turn.Interjected = checksum(fact.Text)
	}
}

// Say notes the agent's words. Words that may be its last are the turn's reply
// unless something follows them, and all others are progress.
func (s *Story) Say(id, text string, mayBeLast bool) {
	text = Abridged(text)
	if text == "" || s.told(saidKey(s.key(id))) {
		return
	}
	if text != s.Turn.Said { // hosts write some messages twice
		if s.Turn.SaidKey == s.key(id) {
			s.Turn.SaidKey = "" // the message has grown
		}
		s.act(id)
		s.Turn.Said, s.Turn.SaidKey, s.Turn.SaidAt = text, s.key(id), s.Session.Updated
	}
	if s.Turn.MayBeOver = mayBeLast; !mayBeLast {
		s.tellProgress()
	}
}

// MayEnd notes that the agent has stopped, though perhaps without a word. The turn is complete unless something follows.
func (s *Story) MayEnd() {
	if s.Turn.Key != "" {
		s.Turn.MayBeOver, s.Turn.Failed = true, ""
	}
}

// InTurn reports whether the agent is at work: a turn has begun, and has come to no reply and no error.
func (s *Story) InTurn() bool { return s.Turn.Key != "" && !s.Turn.MayBeOver && s.Turn.Failed == "" }

func (s *Story) tellProgress() {
	if s.Turn.SaidKey != "" {
		s.tell(Fact{Kind: Progress, Key: saidKey(s.Turn.SaidKey), At: s.Turn.SaidAt, Text: s.Turn.Said})
		s.Turn.SaidKey, s.Turn.SaidAt = "", time.Time{}
	}
}

// saidKey is the key that a message would have as the reply to a completed turn.
// It may have been recorded as one before the turn was seen to go on.
func saidKey(key string) string { return key + "/" + string(Completed) }

// Propose adds a plan that the agent wrote for the user to approve, as in a host's plan mode.
func (s *Story) Propose(id, plan string) {
	if plan != "" {
		s.act(id)
		s.tell(Fact{Kind: Proposal, Key: s.key(id) + "/proposal", Text: Abridged(plan)})
	}
}

// Summarise adds the summary that the host made when it compacted the conversation.
func (s *Story) Summarise(id, summary string) {
	if summary != "" {
		s.rewindFor(id)
		if s.Turn.SaidKey != "" && strings.HasSuffix(summary, s.Turn.Said) {
			s.Turn.Said, s.Turn.SaidKey, s.Turn.MayBeOver = "", "", false // the agent was writing the summary
		}
		s.tell(Fact{Kind: Summary, Key: s.key(id) + "/summary", Text: Abridged(summary)})
	}
}

// RecastAsSummary is for a host that writes a summary as if the user had sent
// it, and shows only in the next record what it was. It makes a summary of the
// prompt just told, if that is part of this reading.
func (s *Story) RecastAsSummary() {
	if last := len(s.facts) - 1; last >= 0 && s.facts[last].Kind == Prompt {
		s.facts[last].Kind, s.Prompts = Summary, s.Prompts[:len(s.Prompts)-1]
	}
	s.Turn = Turn{}
}
