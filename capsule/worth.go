package capsule

import (
	"math"
	"slices"
	"strings"

	"github.com/stateport/stateport/timeline"
)

// The digest gives each passage of a conversation a worth, and the capsule
// takes passages in that order. Worth comes from who spoke, how long ago, in
// answer to what, and from the passage's place in its message. Hardly a word
// counts for its meaning, so every language is served nearly alike.

// weight is the worth of a message's opening, and the number of bytes into it at which that has halved.
type weight struct{ worth, half float64 }

var (
	latestRequest  = weight{100, 900}
	firstRequest   = weight{85, 500}
	earlierRequest = weight{75, 450}
	latestWords    = weight{90, 550}
	firstResponse  = weight{55, 450}
	latestProposal = weight{80, 700}
	conclusion     = weight{60, 350}
	onlySummary    = weight{85, 900} // nothing that it sums up was recorded
	summary        = weight{28, 700}
	superseded     = weight{5, 300}
)

// weighUser puts last what lays nothing down: assent, known by being one short
// word or said over and over, answered questions and chores. The user's other words
// fade only a little, and only as more such words follow them.
func (d *digest) weighUser() {
	first, later, saidLater := d.firstRequest(), 0.0, map[string]bool{}
	next := "" // the prompt after this one
	for i, t := range slices.Backward(d.turns) {
		age := float64(len(d.turns) - 1 - i)
		for _, m := range slices.Backward(t) {
			w := earlierRequest
			switch {
			case m.Type != timeline.Prompt:
				continue
			case len(m.Text) > leastPassage && len(next) > len(m.Text) && strings.HasPrefix(next, m.Text):
				w = superseded // it was sent again, with more to it
			case age == 0:
				w = latestRequest
			case m == first:
				w = weight{firstRequest.worth, firstRequest.half * (0.5 + 1/age)}
			case m.Answers == "" && labelsNamed(m.Text) == nil && (isOneShortWord(m.Text) || saidLater[m.Text]):
				w.worth *= 0.2 + 0.5/age
			case m.Via != "" || m.interrupts: // it broke in on the agent, or answers a form
			case t.onlyAsks(m) || m == t.request() && t.isChore():
				w.worth *= 0.45 + 0.55/age
			default:
				later++
				w.worth *= 0.7 + 0.3/later
			}
			saidLater[m.Text], next = true, m.Text
			m.weigh(w, 0)
		}
	}
}

func isOneShortWord(text string) bool { return len(text) <= 8 && !strings.Contains(text, " ") }

// weighLatestWork counts back from where the turn stopped. The agent's first
// words after the user's count too, since they say what it took them to mean.
func weighLatestWork(t turn) {
	var said, steps float64
	var response *message
	for _, m := range slices.Backward(t) {
		switch {
		case m.Type == timeline.Prompt && response != nil:
			response.weigh(firstResponse, 100)
		case m.isAgents():
			if worth := latestWords.worth / (1 + said/latestWords.half); said < latestWords.half {
				m.weigh(weight{worth, latestWords.half}, 100)
			} else {
				m.weighAside(max(worth, conclusion.worth*0.8/(1+said/5000)))
			}
			said, response = said+float64(len(m.Text)), m
		case m.isStep() && m.passages != nil:
			m.worth[0] = 70 / (1 + steps)
			steps++
			if m.Type == timeline.Edit {
				m.worth[0] = max(m.worth[0], 35)
			}
			if t[len(t)-1].Type == timeline.Reply {
				m.worth[0] /= 3 // the reply tells of them
			}
		}
	}
}

// weighEarlierWork favours a turn's conclusion over what was said on the way.
func weighEarlierWork(t turn, age int) {
	w, last := weight{conclusion.worth / (0.7 + 0.3*float64(age)), conclusion.half}, t.conclusion()
	later := 0.0
	for _, m := range slices.Backward(t) {
		switch {
		case m == last && (m.Type == timeline.Reply || age == 1):
			m.weigh(w, 250)
		case m.isAgents():
			m.weighAside(w.worth * 0.8 / (1 + later/16))
			later++
		}
	}
}

// weighAside is for words in mid-turn that later ones have overtaken. They end
// by announcing a step, which has been taken since. What comes before that is a
// finding, and the likelier to matter the longer it is.
func (m *message) weighAside(worth float64) {
	if len(m.passages) == 0 {
		return
	}
	last := len(m.passages) - 1
	finding := max(len(m.Text)-len(m.passages[last].Text), len(m.Text)/3)
	m.weigh(weight{worth * min(float64(finding)/140, 0.9+float64(finding)/1400, 1.4), conclusion.half}, 250)
	if last > 0 {
		m.worth[last] /= 3
	}
}

// weighDocuments weighs proposed plans and summaries, of which the latest replaces the others.
func (d *digest) weighDocuments() {
	next := map[timeline.Type]weight{timeline.Proposal: latestProposal, timeline.Summary: summary}
	if d.turns[0][0].Type == timeline.Summary {
		next[timeline.Summary] = onlySummary
	}
	for _, m := range d.newestFirst() {
		if w, ok := next[m.Type]; ok {
			m.weigh(w, 600)
			next[m.Type] = superseded
		}
	}
}

// weigh lets worth fall with a passage's depth in its message: its distance
// from the start, from the end, or from a heading. The end counts as endDepth
// deep to begin with, and pasted matter as several times its length. So a
// message is quoted in a few unbroken runs. No passage loses worth that it has.
func (m *message) weigh(w weight, endDepth float64) {
	const headingDepth, pastedFactor = 450, 4
	length := func(p Passage) float64 {
		if p.Pasted {
			return pastedFactor * float64(len(p.Text))
		}
		return float64(len(p.Text))
	}
	depths := make([]float64, len(m.passages))
	fromStart, fromHeading := 0.0, math.Inf(1)
	for i, p := range m.passages {
		if p.heading {
			fromHeading = headingDepth + fromStart/8
		}
		if i > 0 {
			depths[i] = min(fromStart, fromHeading) + length(p)/2
		}
		fromStart, fromHeading = fromStart+length(p), fromHeading+3*length(p)
	}
	fromEnd := endDepth + min(fromStart/16, 400)
	for i, p := range slices.Backward(m.passages) {
		depth := depths[i]
		// A log that the user pasted ends in its error. The end of an agent's code or table says nothing alone.
		if !p.Pasted || m.Type == timeline.Prompt {
			depth = min(depth, fromEnd+2*length(p))
		}
		fromEnd += 4 * length(p)
		worth := w.worth / (1 + depth/w.half)
		if p.Pasted && i > 0 {
			worth *= 0.7
		}
		m.worth[i] = max(m.worth[i], worth)
	}
}
