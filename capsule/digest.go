package capsule

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

// The digest gives each passage of a conversation a worth, and the capsule
// takes passages in that order. Worth comes from who spoke, how long ago, in
// answer to what, and from the passage's place in its message. No word counts
// for its meaning, so every language is served alike.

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

const (
	// maxSteps is how many of the last turn's commands and edits are offered, and stepClip their length.
	maxSteps = 12
	stepClip = 140
	// bytesPerToken bounds how much of a long conversation is weighed, by the budget.
	bytesPerToken = 24
)

// excerpt is one passage of a message.
type excerpt struct {
	message *message
	index   int
}

func (e excerpt) worth() float64 { return e.message.worth[e.index] }

// digest is a conversation, weighed.
type digest struct {
	turns []turn
	// spoken counts the messages that are not steps.
	spoken int
	// answered is the agent's message that the latest request answers, or nil.
	answered *message
	// excerpts has the worthiest first.
	excerpts []excerpt
}

func newDigest(dialogue []*timeline.Event, budget int) *digest {
	if !slices.ContainsFunc(dialogue, func(e *timeline.Event) bool { return e.Type.IsSpeech() }) {
		return &digest{} // the checks and the files say all that steps alone could
	}
	d := &digest{turns: turnsOf(dialogue)}
	d.split(budget * bytesPerToken)
	d.weighUser()
	for i, t := range d.turns {
		if age := len(d.turns) - 1 - i; age > 0 {
			weighEarlierWork(t, age)
		} else {
			weighLatestWork(t)
		}
	}
	d.weighDocuments()
	for i, t := range d.turns[min(1, len(d.turns)):] {
		if question := d.turns[i].conclusion(); question != nil && weighQuestion(question, t.request()) && i == len(d.turns)-2 {
			d.answered = question
		}
	}
	d.rank()
	return d
}

// newestFirst returns all the messages.
func (d *digest) newestFirst() []*message {
	all := slices.Concat(d.turns...)
	slices.Reverse(all)
	return all
}

// split gives passages to the messages that stand a chance: the latest of each
// kind up to so many bytes, the first request, and the last turn's last steps.
func (d *digest) split(bytes int) {
	weighed, steps := map[timeline.Type]int{}, map[string]bool{}
	first := d.firstRequest()
	for i, m := range d.newestFirst() {
		if !m.isStep() {
			d.spoken++
		}
		switch {
		case m.isStep():
			if i >= len(d.turns[len(d.turns)-1]) || len(steps) == maxSteps {
				continue
			}
			if text := stepText(m); !steps[text] {
				steps[text], m.passages = true, []passage{{text: text}}
			}
		case weighed[m.Type] < bytes || m == first:
			weighed[m.Type] += min(max(len(m.Text), briefPrompt), 1<<10)
			if m.passages = passages(m.Text, m.Type == timeline.Prompt && !strings.Contains(m.Text, "\n#")); m.passages == nil {
				m.passages = []passage{{text: prose.Clip(m.Text, mostPassage)}}
			}
		}
		m.worth = make([]float64, len(m.passages))
	}
}

func stepText(m *message) string {
	if m.Type == timeline.Edit {
		return "edited " + prose.List(m.Files, 3)
	}
	if m.Command == nil {
		return "ran " + prose.Code(prose.Clip(m.Text, stepClip))
	}
	text := "ran " + prose.Code(prose.Clip(m.Command.Line, stepClip))
	if m.Command.Failing() {
		text += " (failed)"
	}
	return text
}

// firstRequest passes over a greeting.
func (d *digest) firstRequest() *message {
	for _, t := range d.turns[:min(len(d.turns), 3)] {
		if m := t.request(); m != nil && len(m.Text) > barePrompt {
			return m
		}
	}
	if len(d.turns) == 0 {
		return nil
	}
	return d.turns[0].request()
}

// weighUser puts bare assent and answered questions last. The user's other words
// fade only a little, and only as more such words follow them.
func (d *digest) weighUser() {
	first, later := d.firstRequest(), 0.0
	for i, t := range slices.Backward(d.turns) {
		age := float64(len(d.turns) - 1 - i)
		for _, m := range slices.Backward(t) {
			w := earlierRequest
			switch {
			case m.Type != timeline.Prompt:
				continue
			case age == 0:
				w = latestRequest
			case m == first:
				w = weight{firstRequest.worth, firstRequest.half * (0.5 + 1/age)}
			case m.Via != "" || m.interrupts: // it broke in on the agent, or answers a form
			case len(m.Text) <= barePrompt && optionsNamed(m.Text) == nil:
				w.worth *= 0.3 + 0.4/age
			case t.onlyAsks(m):
				w.worth *= 0.45 + 0.55/age
			default:
				later++
				w.worth *= 0.7 + 0.3/later
			}
			m.weigh(w, 0)
		}
	}
}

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
			if steps++; m.Type == timeline.Edit {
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
		case m == last && m.Type == timeline.Reply:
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
	finding := max(len(m.Text)-len(m.passages[last].text), len(m.Text)/3)
	m.weigh(weight{worth * min(float64(finding)/140, 0.9+float64(finding)/1400, 1.4), conclusion.half}, 250)
	if last > 0 {
		m.worth[last] /= 3
	}
}

// weighDocuments weighs proposed plans and summaries, of which the latest replaces the others.
func (d *digest) weighDocuments() {
	next := map[timeline.Type]weight{timeline.Proposal: latestProposal, timeline.Summary: summary}
	if len(d.turns) > 0 && d.turns[0][0].Type == timeline.Summary {
		next[timeline.Summary] = onlySummary
	}
	for _, m := range d.newestFirst() {
		if w, ok := next[m.Type]; ok {
			m.weigh(w, 600)
			next[m.Type] = superseded
		}
	}
}

// weighQuestion raises the parts of the agent's message that a prompt answers: the
// closing question, and the options that the prompt names. It reports whether
// the prompt cannot be understood without them.
func weighQuestion(m, prompt *message) (needed bool) {
	if len(m.passages) == 0 || len(prompt.passages) == 0 {
		return false
	}
	raise := func(i int, share float64) { m.worth[i] = max(m.worth[i], share*prompt.worth[0]) }
	question, bare, brief := m.closingQuestion(), len(prompt.Text) <= barePrompt, len(prompt.Text) <= briefPrompt
	if question < 0 && !brief {
		return false
	}
	for _, label := range optionsNamed(prompt.Text) {
		for i, p := range slices.Backward(m.passages) {
			if slices.Contains(p.options, label) {
				raise(i, 0.9)
				needed = true
				break
			}
		}
	}
	if question < 0 && bare && !needed {
		question = len(m.passages) - 1
	}
	switch {
	case question < 0:
	case brief && !needed:
		raise(question, 0.75)
		if question > 0 && len(m.passages[question].text) < briefPrompt {
			raise(question-1, 0.5) // "Shall I?" says little
		}
		return true
	default:
		raise(question, 0.4)
	}
	return needed
}

// closingQuestion returns the place of a question near the end of a message, or -1.
func (m *message) closingQuestion() int {
	distance := 0
	for i, p := range slices.Backward(m.passages) {
		if strings.HasSuffix(p.text, "?") || strings.Contains(p.text, "? ") && !p.pasted || strings.ContainsAny(p.text, "？؟") {
			return i
		}
		if distance += len(p.text); distance > 2*mostPassage {
			break
		}
	}
	return -1
}

// optionsNamed returns the numbers and letters that stand alone in the first few words
// of a prompt. A small letter counts only at the end of a clause, since it may be a word.
func optionsNamed(prompt string) (labels []string) {
	const fewWords = 32
	for word := range strings.FieldsFuncSeq(prose.Clip(prompt, fewWords), func(r rune) bool { return r > unicode.MaxASCII || unicode.IsSpace(r) }) {
		label := strings.Trim(word, "#().,:;!+&")
		number := label != "" && len(label) <= 2 && strings.Trim(label, "0123456789") == ""
		letter := len(label) == 1 && (label <= "H" || label != word || strings.HasSuffix(prompt, label))
		if number || letter {
			labels = append(labels, strings.ToLower(label))
		}
	}
	return labels
}

// weigh lets worth fall with a passage's depth in its message: its distance
// from the start, from the end, or from a heading. The end counts as endDepth
// deep to begin with, and pasted matter as several times its length. So a
// message is quoted in a few unbroken runs. No passage loses worth that it has.
func (m *message) weigh(w weight, endDepth float64) {
	const headingDepth, pastedFactor = 450, 4
	length := func(p passage) float64 {
		if p.pasted {
			return pastedFactor * float64(len(p.text))
		}
		return float64(len(p.text))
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
		depth := min(depths[i], fromEnd+2*length(p))
		fromEnd += 4 * length(p)
		worth := w.worth / (1 + depth/w.half)
		if p.pasted && i > 0 {
			worth *= 0.7
		}
		m.worth[i] = max(m.worth[i], worth)
	}
}

// rank lists the excerpts. A sentence that is said more than once keeps its worth only where that is highest.
func (d *digest) rank() {
	for _, m := range d.newestFirst() {
		for i := range m.passages {
			d.excerpts = append(d.excerpts, excerpt{m, i})
		}
	}
	byWorth := func(a, b excerpt) int { return cmp.Compare(b.worth(), a.worth()) }
	slices.SortStableFunc(d.excerpts, byWorth)

	type saying struct {
		text   string
		byUser bool
	}
	said := map[saying]bool{}
	for _, e := range d.excerpts {
		m := e.message
		key := saying{m.passages[e.index].text, m.Type == timeline.Prompt}
		// A short answer means something else each time.
		if said[key] && m.Answers == "" && (len(key.text) >= leastPassage || len(m.passages) > 1) {
			m.worth[e.index] /= 20
		}
		said[key] = true
	}
	slices.SortStableFunc(d.excerpts, byWorth)
}
