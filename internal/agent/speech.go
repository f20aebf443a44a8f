package agent

import (
	"hash/crc32"
	"slices"
	"strconv"
	"time"
	"unicode"

	"github.com/stateport/stateport/timeline"
)

// maxPrompts is how far back the user can be seen to rewind.
const maxPrompts = 200

// PromptRef names a prompt without holding its text.
type PromptRef struct {
	Key string       `json:"key"`
	At  time.Time    `json:"at,omitzero"`
	Sum uint32       `json:"sum"` // see PromptSum
	Via timeline.Via `json:"via,omitempty"`
}

// PromptSum is a checksum of a prompt's first letters and digits. It finds the
// event that a hook recorded for a prompt, which has neither its key nor its exact time.
func PromptSum(text string) uint32 {
	var opening []rune
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			if opening = append(opening, r); len(opening) == 24 {
				break
			}
		}
	}
	return crc32.ChecksumIEEE([]byte(string(opening)))
}

// Prompt adds the user's words, which begin a turn unless the host marks that itself.
func (s *Story) Prompt(id, text string) {
	if text == "" || s.told(s.key(id)) {
		return
	}
	if s.MarksTurns && s.Turn.Key != "" {
		s.Interject(id, text)
		return
	}
	s.close("")
	s.userSays(id, Fact{Text: text})
}

// Interject adds words that the user typed while the agent was at work.
func (s *Story) Interject(id, text string) {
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
	s.act(id)
	fact.Kind, fact.Key, fact.Text, fact.Answers = Prompt, s.key(id), Abridged(fact.Text), Abridged(fact.Answers)
	s.tell(fact)
	ref := PromptRef{Key: fact.Key, At: s.Session.Updated, Sum: PromptSum(fact.Text), Via: fact.Via}
	s.Prompts = append(s.Prompts[max(len(s.Prompts)+1-maxPrompts, 0):], ref)
}

// Say notes the agent's words. Words that may be its last are the turn's reply
// unless something follows them, and all others are progress.
func (s *Story) Say(id, text string, mayBeLast bool) {
	text = Abridged(text)
	if text == "" || s.told(s.key(id)+"/said") {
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

func (s *Story) tellProgress() {
	if s.Turn.SaidKey != "" {
		s.tell(Fact{Kind: Progress, Key: s.Turn.SaidKey + "/said", At: s.Turn.SaidAt, Text: s.Turn.Said})
		s.Turn.SaidKey, s.Turn.SaidAt = "", time.Time{}
	}
}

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
		s.tell(Fact{Kind: Summary, Key: s.key(id) + "/summary", Text: Abridged(summary)})
	}
}

// Withdraw takes back the prompt with that id and all that was said after it.
// What was run or edited still happened.
func (s *Story) Withdraw(promptID string) {
	s.withdrawFrom(slices.IndexFunc(s.Prompts, func(p PromptRef) bool { return p.Key == promptID }))
}

// WithdrawTurns takes back the last n turns that the user began.
func (s *Story) WithdrawTurns(n int) {
	from := -1
	for i := len(s.Prompts) - 1; i >= 0 && n > 0; i-- {
		if s.Prompts[i].Via == "" {
			from, n = i, n-1
		}
	}
	s.withdrawFrom(from)
}

func (s *Story) withdrawFrom(i int) {
	if i < 0 {
		return
	}
	s.close("")
	withdrawn := slices.Clone(s.Prompts[i:])
	s.Prompts, s.Steps = s.Prompts[:i], nil
	s.tell(Fact{Kind: Withdrawal, Key: withdrawn[0].Key + "/withdrawn/" + strconv.Itoa(len(withdrawn)), Withdrawn: withdrawn})
}

// Retract drops the words said from the prompt with that id onwards, as far
// as they are part of this reading. What was run or edited still happened.
func (s *Story) Retract(id string) {
	for from := len(s.facts) - 1; from >= max(len(s.facts)-maxCalls, 0); from-- {
		if s.facts[from].Key == id {
			kept := slices.DeleteFunc(s.facts[from:], func(f Fact) bool { return f.Kind != Ran && f.Kind != Edited })
			s.facts = s.facts[:from+len(kept)]
			break
		}
	}
	s.Turn = Turn{}
}
