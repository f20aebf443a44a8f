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

// Story turns what an adapter finds in each record into facts. It pairs calls
// with their results, and keeps one plan and one reply for each turn. Its
// methods take the host's id for a thing, which may be empty.
type Story struct {
	Cursor
	facts []Fact
}

// At notes the time of the record being read.
func (s *Story) At(t time.Time) {
	if t.IsZero() {
		return
	}
	if s.Session.Started.IsZero() {
		s.Session.Started = t
	}
	s.Session.Updated = t
}

// Open begins a turn, for a host that says when one does.
func (s *Story) Open() {
	s.close("")
	s.MarksTurns = true
}

// Use notes a tool call that leaves no fact of its own.
func (s *Story) Use(id string) { s.act(id) }

// Begin notes a command or an edit whose result is yet to come.
func (s *Story) Begin(id string, fact Fact) {
	s.act(id)
	if s.told(s.key(id)) || s.waiting(id) >= 0 || len(s.Calls) == maxCalls {
		return
	}
	fact.Key, fact.At = s.key(id), s.Session.Updated
	fact.Command.Line, fact.Answers = Abridged(fact.Command.Line), Abridged(fact.Answers)
	s.Calls = append(s.Calls, Call{ID: id, Fact: fact})
}

// Take removes a waiting call. The caller Tells it, if it did take place.
func (s *Story) Take(id string) (Fact, bool) {
	i := s.waiting(id)
	if i < 0 {
		return Fact{}, false
	}
	fact := s.Calls[i].Fact
	s.Calls = slices.Delete(s.Calls, i, i+1)
	return fact, true
}

// Redirect makes a waiting call take its result from another id.
func (s *Story) Redirect(id, to string) {
	if i := s.waiting(id); i >= 0 {
		s.Calls[i].ID = to
	}
}

// Tell adds a finished command or edit.
func (s *Story) Tell(fact Fact) {
	if fact.Command.Line != "" || len(fact.Files) > 0 {
		s.tellProgress()
		fact.Key, fact.At = s.key(fact.Key), time.Time{}
		fact.Command.Line, fact.Command.Output = Abridged(fact.Command.Line), Abridged(fact.Command.Output)
		s.tell(fact)
	}
}

// Plan replaces the agent's plan.
func (s *Story) Plan(steps []Step) {
	s.Steps, s.Turn.Planned = steps[:min(len(steps), maxSteps)], true
}

// End ends the turn, if one is open.
func (s *Story) End(ending Ending) { s.close(ending) }

// Close ends a turn that is open with the ending that it has so far, as when the client starts again.
func (s *Story) Close() { s.close("") }

// Fail notes an error that the host may retry. It is the turn's ending unless the turn goes on.
func (s *Story) Fail(ending Ending) {
	if s.Turn.Key != "" {
		s.Turn.Failed, s.Turn.MayBeOver = ending, false
	}
}

// close works out the ending when it is not given. A fact that a later record
// could yet improve on gets a key of its own, so that both can be kept.
func (s *Story) close(ending Ending) {
	for _, call := range s.Calls {
		if call.Fact.Kind == Ran {
			call.Fact.Key += "/unfinished"
			s.tell(call.Fact)
		} else if call.queued() && ending == "" && !s.Turn.MayBeOver {
			s.tell(call.Fact)
		}
	}
	turn := s.Turn
	s.Calls, s.Turn = nil, Turn{}
	if turn.Key == "" {
		return
	}
	if turn.Planned {
		s.tell(Fact{Kind: Plan, Key: turn.Key + "/plan", At: turn.At, Steps: slices.Clone(s.Steps)})
	}
	at := s.Session.Updated
	if ending == "" {
		ending, at = cmp.Or(turn.Failed, CutOff), turn.At
		if turn.MayBeOver {
			ending = Completed
		}
	}
	if ending != Completed && turn.SaidKey == "" {
		turn.Said = "" // it was told as progress
	}
	s.tell(Fact{Kind: Reply, Key: turn.Key + "/" + string(ending), At: at, Text: turn.Said, Ending: ending})
}

func (s *Story) tail() []Fact {
	rest := Story{Cursor: s.clone()}
	rest.close("")
	return rest.facts
}

// act notes that the turn goes on, so what the agent said before was not its reply.
func (s *Story) act(id string) {
	s.tellProgress()
	s.Tree, s.Turn.Interjected, s.Turn.Failed = Tree{}, 0, ""
	s.Turn.Key, s.Turn.At, s.Turn.MayBeOver = s.key(id), s.Session.Updated, false
}

// tell keeps only a subagent's deeds: its prompts are not the user's, and its
// turns are not the conversation's.
func (s *Story) tell(fact Fact) {
	if s.told(fact.Key) || s.Session.Subagent && fact.Kind != Ran && fact.Kind != Edited {
		return
	}
	if fact.At.IsZero() {
		fact.At = s.Session.Updated
	}
	s.facts = append(s.facts, fact)
	s.Recent = append(s.Recent[max(len(s.Recent)+1-maxRecent, 0):], fact.Key)
}

func (s *Story) told(key string) bool { return slices.Contains(s.Recent, key) }

func (s *Story) waiting(id string) int {
	return slices.IndexFunc(s.Calls, func(call Call) bool { return call.ID == id })
}

// key falls back on the record's place in a file that only ever grows.
func (s *Story) key(id string) string { return cmp.Or(id, "@"+strconv.FormatInt(s.Offset, 10)) }
