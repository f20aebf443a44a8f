package capsule

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// A prompt up to briefPrompt bytes leans on what came before it, and one up to barePrompt says nothing without it.
const (
	briefPrompt = 60
	barePrompt  = 12
)

// message is one event of the dialogue, as the digest sees it.
type message struct {
	*timeline.Event
	// interrupts is set for a prompt with which the user stopped the agent.
	interrupts bool
	// approved is set if the latest request answers it.
	approved bool
	// lesson is set if it tells of a dead end, and setback if it follows one.
	lesson, setback bool
	passages        []Passage
	// worth is how much a successor needs each passage, from 0 to 100.
	worth []float64
}

func (m *message) isStep() bool { return !m.Type.IsSpeech() }

func (m *message) isAgents() bool { return m.Type == timeline.Progress || m.Type == timeline.Reply }

// addsRequest reports whether a message within a turn asks for something: it was
// typed while the agent worked, or it took the turn up again with more than "go on".
func (m *message) addsRequest() bool {
	if m.Type != timeline.Prompt || m.Via != "" {
		return m.Via == timeline.ViaMeanwhile
	}
	return labelsNamed(m.Text) != nil || len(m.Text) > barePrompt && prose.ReadRequest(m.Text).GoesOn != prose.Only
}

// turn is a request and all that followed it up to the next. What precedes the
// first request is a turn without one.
type turn []*message

// turnsOf groups a dialogue into turns. A brief prompt after a turn that broke
// off takes that turn up again, unless it sets a goal. A text that was
// recorded twice in a row, as by a hook and by the transcript, is kept once.
func turnsOf(dialogue []*timeline.Event) []turn {
	const maxTakenUp = 3
	var turns []turn
	takenUp := 0
	var stopped *timeline.Event
	for _, e := range dialogue {
		if e.Type == timeline.Stopped {
			stopped = e
		}
		if e.Type == timeline.Stopped || e.Type == timeline.Plan || e.Type == timeline.Edit && len(e.Files) == 0 {
			continue
		}
		m := &message{Event: e, interrupts: e.Type == timeline.Prompt && stopped != nil && stopped.Text == timeline.StoppedByUser}
		takesUp := stopped != nil && !m.interrupts && len(e.Text) <= briefPrompt && takenUp < maxTakenUp && !strings.HasPrefix(e.Text, "/goal ")
		if len(turns) == 0 || e.Type == timeline.Prompt && e.Via == "" && !takesUp {
			turns, takenUp = append(turns, nil), 0
		} else if e.Type == timeline.Prompt && e.Via == "" {
			takenUp++
		}
		last := &turns[len(turns)-1]
		// A turn keeps its request, and otherwise the later of the two.
		if at := last.lastSpeech(); at < 0 || !m.repeats((*last)[at]) {
			*last = append(*last, m)
		} else if at > 0 {
			*last = append(slices.Delete(*last, at, at+1), m)
		}
		if e.Type.IsSpeech() {
			stopped = nil
		}
	}
	return turns
}

func (m *message) repeats(earlier *message) bool {
	return m.Text == earlier.Text && m.Answers == earlier.Answers && (m.Type == earlier.Type || m.isAgents() && earlier.isAgents())
}

// lastSpeech looks only a little way back, so that a long run of steps costs no more than a short one.
func (t turn) lastSpeech() int {
	for i := len(t) - 1; i >= max(len(t)-32, 0); i-- {
		if !t[i].isStep() {
			return i
		}
	}
	return -1
}

// request returns the prompt that began the turn, or nil.
func (t turn) request() *message {
	if t[0].Type != timeline.Prompt {
		return nil
	}
	return t[0]
}

// onlyAsks reports whether a prompt is a question that led to no edit, and so lays nothing down.
func (t turn) onlyAsks(prompt *message) bool {
	return len(prompt.passages) == 1 && prompt.closingQuestion() == 0 && prompt == t.request() && !t.edits()
}

func (t turn) edits() bool {
	return slices.ContainsFunc(t, func(m *message) bool { return m.Type == timeline.Edit })
}

// conclusion returns the last thing that the agent said in the turn, or nil.
func (t turn) conclusion() *message {
	for _, m := range slices.Backward(t) {
		if m.isAgents() {
			return m
		}
	}
	return nil
}
