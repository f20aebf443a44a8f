package agent

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

const (
	maxRecent = 32  // keys remembered to spot a repeated record
	maxCalls  = 256 // calls that may wait for a result at once
	maxSteps  = 256
)

// Builder turns what an adapter finds in each record into facts. It pairs calls
// with their results, and keeps one plan and one reply for each turn. Its
// methods take the host's id for a thing, which may be empty.
//
// The usual order is At for every record, then Prompt, Say, and for each call Begin
// and later Take and Add. End and Fail are only for a host that records how a turn ended.
type Builder struct {
	Cursor
	facts []Fact
}

// At notes the time of the record being read.
func (b *Builder) At(t time.Time) {
	if t.IsZero() {
		return
	}
	if b.Session.Started.IsZero() {
		b.Session.Started = t
	}
	b.Session.Updated = t
}

// Open begins a turn, for a host that says when one does.
func (b *Builder) Open() {
	if !b.Turn.Awaited {
		b.Close()
	}
	b.MarksTurns, b.SelfStarted, b.Turn.Awaited = true, true, false
}

// NoteCall notes that the turn goes on with a tool call. Begin does so too.
func (b *Builder) NoteCall(id string) { b.noteActivity(id) }

// Begin notes a tool call whose result is yet to come. It waits for that unless the call is of no kind, or only reads.
func (b *Builder) Begin(id string, fact Fact) {
	b.noteActivity(id)
	if fact.Kind == "" || fact.Kind == Viewed || b.added(b.key(id)) || b.callIndex(id) >= 0 || len(b.Calls) == maxCalls {
		return
	}
	fact.Key, fact.At = b.key(id), b.Session.Updated
	fact.Command.Line, fact.Answers = Abridged(fact.Command.Line), Abridged(fact.Answers)
	b.Calls = append(b.Calls, Call{ID: id, Fact: fact})
}

// Take removes a waiting call. The caller passes it to Add, if it did take place.
func (b *Builder) Take(id string) (Fact, bool) {
	i := b.callIndex(id)
	if i < 0 {
		return Fact{}, false
	}
	fact := b.Calls[i].Fact
	b.Calls = slices.Delete(b.Calls, i, i+1)
	return fact, true
}

// AwaitApproval notes whether a waiting command is still to be approved by the user.
func (b *Builder) AwaitApproval(id string, awaits bool) {
	if i := b.callIndex(id); i >= 0 {
		b.Calls[i].Fact.Command.Refused = awaits
	}
}

// Redirect makes a waiting call take its result from another id.
func (b *Builder) Redirect(id, to string) {
	if i := b.callIndex(id); i >= 0 {
		b.Calls[i].ID = to
	}
}

// Add records a finished command or edit, which may be of an earlier turn. If one record
// holds both the call and its result, call NoteCall first, or the turn will seem to be over.
func (b *Builder) Add(fact Fact) {
	if fact.Command.Line != "" || len(fact.Files) > 0 {
		b.addProgress()
		fact.Key, fact.At = b.key(fact.Key), time.Time{}
		fact.Command.Line, fact.Command.Output = Abridged(fact.Command.Line), Abridged(fact.Command.Output)
		b.add(fact)
	}
}

// Plan replaces the agent's plan.
func (b *Builder) Plan(steps []Step) {
	b.Steps, b.Turn.Planned = steps[:min(len(steps), maxSteps)], true
}

// End ends the turn, if one is open.
func (b *Builder) End(ending Ending) {
	if ending == Interrupted && b.Limit != nil {
		ending = UsageLimit // the client was only trying again
	}
	b.Fail(ending)
	b.close(ending)
}

// Close ends a turn that is open with the ending that it has so far, as when the client starts again.
func (b *Builder) Close() { b.close("") }

// Fail notes an error that the host may retry. It is the turn's ending unless the turn goes on.
func (b *Builder) Fail(ending Ending) {
	if b.SelfStarted && b.Turn.Key == "" && (ending == UsageLimit || ending == Errored) {
		b.noteActivity("")
	}
	if b.Turn.Key != "" {
		b.Turn.Failed, b.Turn.MayBeOver = ending, false
	}
}

// close ends the open turn, and works out the ending if none is given. The key of an unfinished
// command or of a reply includes its outcome, so a later record with a better one is not taken for a repeat.
func (b *Builder) close(ending Ending) {
	for _, call := range b.Calls {
		if call.Fact.Kind == Ran {
			call.Fact.Key += "/unfinished"
			b.add(call.Fact)
		} else if call.queued() && ending == "" && !b.Turn.MayBeOver {
			b.add(call.Fact)
		}
	}
	turn := b.Turn
	b.Calls, b.Turn, b.SelfStarted = nil, Turn{}, false
	if turn.Key == "" {
		return
	}
	if turn.Planned {
		b.add(Fact{Kind: Plan, Key: turn.Key + "/plan", At: turn.At, Steps: slices.Clone(b.Steps)})
	}
	at := b.Session.Updated
	if ending == "" {
		ending, at = cmp.Or(turn.Failed, CutOff), turn.At
		if turn.MayBeOver {
			ending = Completed
		}
	}
	if ending != Completed && turn.SaidKey == "" {
		turn.Said = "" // it was added as progress
	}
	b.add(Fact{Kind: Reply, Key: turn.Key + "/" + string(ending), At: at, Text: turn.Said, Ending: ending, Resets: b.Limit.ResetTime()})
}

func (b *Builder) tail() []Fact {
	rest := Builder{Cursor: b.clone()}
	rest.Close()
	return rest.facts
}

// noteActivity notes that the turn goes on, so what the agent said before was not its reply.
func (b *Builder) noteActivity(id string) {
	b.addProgress()
	b.Tree, b.Turn.Interjected, b.Turn.Failed, b.Turn.Awaited = Tree{}, 0, "", false
	b.Limit = nil
	b.Turn.Key, b.Turn.At, b.Turn.MayBeOver = b.key(id), b.Session.Updated, false
}

// add skips a fact that was just added. Of a subagent it keeps only commands and
// edits: its prompts are not the user's, and its turns are not the conversation's.
func (b *Builder) add(fact Fact) {
	if b.added(fact.Key) || b.Session.Subagent && fact.Kind != Ran && fact.Kind != Edited {
		return
	}
	if fact.At.IsZero() {
		fact.At = b.Session.Updated
	}
	b.facts = append(b.facts, fact)
	b.Recent = append(b.Recent[max(len(b.Recent)+1-maxRecent, 0):], fact.Key)
}

func (b *Builder) added(key string) bool { return slices.Contains(b.Recent, key) }

func (b *Builder) callIndex(id string) int {
	return slices.IndexFunc(b.Calls, func(call Call) bool { return call.ID == id })
}

// key returns the id or, if the host gave none, the record's offset, which is stable in a file that only grows.
func (b *Builder) key(id string) string { return cmp.Or(id, "@"+strconv.FormatInt(b.Offset, 10)) }
