package agent

import (
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/timeline"
)

// Prompt adds the user's words, which begin a turn unless the host marks that itself.
func (b *Builder) Prompt(id, text string) {
	text = b.asTyped(id, text)
	if text == "" || b.added(b.key(id)) {
		return
	}
	if b.MarksTurns && b.Turn.Key != "" {
		b.Interject(id, text)
		return
	}
	b.unqueue(text)
	b.Close()
	b.rewindFor(id)
	b.addPrompt(id, Fact{Text: text})
}

// Interject adds words that the user typed while the agent was at work.
func (b *Builder) Interject(id, text string) {
	text = b.asTyped(id, text)
	if text == "" || b.Turn.Interjected == Checksum(Abridged(text)) {
		return // it was just delivered from the queue
	}
	b.unqueue(text)
	b.addPrompt(id, Fact{Text: text, Via: timeline.ViaMeanwhile})
}

// Notice adds a message that came in the user's place: a wake-up, a nudge, another
// agent's words or the text of a template. A hook may have taken it for a prompt.
// Its text is empty if the transcript leaves it out.
func (b *Builder) Notice(id, text string) {
	fact := Fact{Kind: Notice, Key: b.key(id) + "/notice", Text: Abridged(text)}
	if text != "" {
		b.unqueue(text)
	}
	if last := len(b.Prompts) - 1; last >= 0 && b.Turn.Interjected == Checksum(fact.Text) && text != "" {
		fact.Withdrawn, b.Prompts = slices.Clone(b.Prompts[last:]), b.Prompts[:last] // the queue did not say whose it was
	}
	b.SelfStart()
	b.add(fact)
}

// SelfStart notes that the client may begin a turn by itself, unless one is under way.
func (b *Builder) SelfStart() {
	if !b.InTurn() {
		b.Close()
		b.SelfStarted = true
	}
}

// typedAhead is the id under which TypedAs keeps its text among the waiting calls.
const typedAhead = "typed"

// TypedAs says what the user typed, if anything, of the next prompt, which the client has expanded or made up.
func (b *Builder) TypedAs(text string) {
	b.Take(typedAhead)
	b.Calls = append(b.Calls, Call{ID: typedAhead, Fact: Fact{Kind: Prompt, At: b.Session.Updated, Text: Abridged(text)}})
}

func (b *Builder) asTyped(id, sent string) string {
	typed, told := b.Take(typedAhead)
	if !told || typed.Text == Abridged(sent) {
		return sent
	}
	if sent != "" {
		b.Notice(id, sent)
	}
	return typed.Text
}

// Goal adds the objective that the user has set for the conversation, as their request, unless it is the present one.
func (b *Builder) Goal(id, objective string) {
	if !b.NoteGoal(objective) {
		return
	}
	text, begins := "/goal "+objective, !b.InTurn()
	if begins {
		b.Close()
		b.Prompt(id, text)
	} else {
		b.Interject(id, text)
	}
	b.Turn.Awaited, b.Turn.Interjected = begins, Checksum(Abridged(text))
}

// NoteGoal notes the conversation's objective, whoever set it, and reports whether it is a new one.
func (b *Builder) NoteGoal(objective string) (isNew bool) {
	previous := b.Objective
	b.Objective = Checksum(objective)
	return objective != "" && b.Objective != previous
}

// Refuse adds the reason that the user gave for refusing a tool call. The call
// is described in a few words, such as its command line or "Edit main.go".
func (b *Builder) Refuse(id, call, reason string) {
	b.addPrompt(id, Fact{Text: reason, Via: timeline.ViaRefusal, Answers: call})
}

// Answer adds the user's answer to one question of a form. Each question needs an id of its own.
func (b *Builder) Answer(id, question, answer string) {
	b.addPrompt(id, Fact{Text: answer, Via: timeline.ViaForm, Answers: question})
}

func (b *Builder) addPrompt(id string, fact Fact) {
	if fact.Text == "" || b.added(b.key(id)) {
		return
	}
	fact.Kind, fact.Key, fact.Text, fact.Answers = Prompt, b.key(id), Abridged(fact.Text), Abridged(fact.Answers)
	if fact.At.IsZero() {
		fact.At = b.Session.Updated
	}
	ref := fact.Ref()
	if fact.Via == "" {
		ref.Parents = b.Tree.Parents
	}
	b.Prompts = append(b.Prompts[max(len(b.Prompts)+1-maxPrompts, 0):], ref)
	b.noteActivity(id)
	b.add(fact)
	if fact.Via == timeline.ViaMeanwhile {
		b.Turn.Interjected = Checksum(fact.Text)
	}
}

// Say notes the agent's words. Words that may be its last are the turn's reply
// unless something follows them, and all others are progress.
func (b *Builder) Say(id, text string, mayBeLast bool) {
	text = Abridged(text)
	if text == "" || b.added(saidKey(b.key(id))) {
		return
	}
	if text != b.Turn.Said { // hosts write some messages twice
		if b.Turn.SaidKey == b.key(id) {
			b.Turn.SaidKey = "" // the message has grown
		}
		b.noteActivity(id)
		b.Turn.Said, b.Turn.SaidKey, b.Turn.SaidAt = text, b.key(id), b.Session.Updated
	}
	b.Turn.MayBeOver = mayBeLast
	if !mayBeLast {
		b.addProgress()
	}
}

// MayEnd notes that the agent has stopped, though perhaps without a word. The turn is complete unless something follows.
func (b *Builder) MayEnd() {
	if b.Turn.Key != "" {
		b.Turn.MayBeOver, b.Turn.Failed = true, ""
	}
}

// InTurn reports whether the agent is at work: a turn has begun, and has come to no reply and no error.
func (b *Builder) InTurn() bool { return b.Turn.Key != "" && !b.Turn.MayBeOver && b.Turn.Failed == "" }

func (b *Builder) addProgress() {
	if b.Turn.SaidKey != "" {
		b.add(Fact{Kind: Progress, Key: saidKey(b.Turn.SaidKey), At: b.Turn.SaidAt, Text: b.Turn.Said})
		b.Turn.SaidKey, b.Turn.SaidAt = "", time.Time{}
	}
}

// saidKey is the key that a message would have as the reply to a completed turn.
// It may have been recorded as one before the turn was seen to go on.
func saidKey(key string) string { return key + "/" + string(Completed) }

// Propose adds a plan that the agent wrote for the user to approve, as in a host's plan mode.
func (b *Builder) Propose(id, plan string) {
	if plan != "" {
		b.noteActivity(id)
		b.add(Fact{Kind: Proposal, Key: b.key(id) + "/proposal", Text: Abridged(plan)})
	}
}

// Summarise adds the summary that the host made when it compacted the conversation.
func (b *Builder) Summarise(id, summary string) {
	if summary != "" {
		b.rewindFor(id)
		if b.Turn.SaidKey != "" && strings.HasSuffix(summary, b.Turn.Said) {
			b.Turn.Said, b.Turn.SaidKey, b.Turn.MayBeOver = "", "", false // the agent was writing the summary
		}
		b.add(Fact{Kind: Summary, Key: b.key(id) + "/summary", Text: Abridged(summary)})
	}
}

// RecastAsSummary is for a host that writes a summary as if the user had sent
// it, and shows only in the next record what it was. It makes a summary of the
// prompt just added, if that is part of this reading.
func (b *Builder) RecastAsSummary() {
	if last := len(b.facts) - 1; last >= 0 && b.facts[last].Kind == Prompt {
		b.facts[last].Kind, b.Prompts = Summary, b.Prompts[:len(b.Prompts)-1]
	}
	b.Turn = Turn{}
}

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
