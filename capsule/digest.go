package capsule

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	// maxSteps is how many of the last turn's commands and edits are offered, and stepClip their length.
	maxSteps = 12
	stepClip = 140
	// bytesPerToken bounds how much of a long conversation is weighed, by the budget.
	bytesPerToken = 24
	// lessonSearch bounds the bytes that are searched for lessons, and mostLessons how many are weighed past those bytes.
	lessonSearch = 256 << 10
	mostLessons  = 12
)

// excerpt is one passage of a message.
type excerpt struct {
	message *message
	index   int
}

func (e excerpt) worth() float64 { return e.message.worth[e.index] }

// digest is a conversation, weighed.
type digest struct {
	// turns is empty only if nobody spoke, and then nothing is weighed.
	turns []turn
	// room is about how many bytes the capsule holds.
	room int
	// spoken counts the messages that are not steps.
	spoken int
	// answered is the agent's message that the latest request answers, or nil.
	answered *message
	// excerpts has the worthiest first.
	excerpts []excerpt
}

func newDigest(dialogue []*timeline.Event, budget int) *digest {
	if !slices.ContainsFunc(dialogue, func(e *timeline.Event) bool { return e.Type.IsSpeech() && e.Type != timeline.Plan }) {
		return &digest{} // the checks and the files say all that steps alone could
	}
	d := &digest{turns: turnsOf(dialogue), room: budget * 4}
	d.findLessons(lessonSearch)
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
	d.weighLessons()
	d.weighProhibitions()
	for i := 1; i < len(d.turns)-1; i++ {
		if question := d.turns[i-1].conclusion(); question != nil {
			weighEarlierAnswer(question, d.turns[i].request())
		}
	}
	d.weighApproval()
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
// kind up to so many bytes, the first request, lessons, and the last turn's last steps.
func (d *digest) split(bytes int) {
	weighed, steps := map[timeline.Type]int{}, map[string]bool{}
	first, lessons := d.firstRequest(), 0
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
				steps[text], m.passages = true, []Passage{{Text: text}}
			}
		case weighed[m.Type] < bytes || m == first || (m.lesson || m.setback) && lessons < mostLessons:
			if m.lesson || m.setback {
				lessons++
			}
			weighed[m.Type] += min(max(len(m.Text), briefPrompt), 1<<10)
			typed := m.Type == timeline.Prompt && !strings.Contains(m.Text, "\n#") // and not a pasted document
			m.passages = passages(m.Text, typed)
			if m.passages == nil {
				m.passages = []Passage{{Text: prose.Clip(m.Text, mostPassage)}}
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
	return DescribeRun(m.Event, stepClip)
}

// DescribeRun says what an agent did with an event's command, which it cuts to that
// many bytes: "ran `make` (failed)". A command that may never have run does not read as one that did.
func DescribeRun(e *timeline.Event, bytes int) string {
	c := e.Command
	line := prose.Code(prose.Clip(cmp.Or(c.Within, c.Line), bytes))
	switch {
	case c.Failing() || c.ExitCode != nil && *c.ExitCode != 0:
		return "ran " + line + " (failed)"
	case c.Refused:
		return "was stopped from running " + line
	case c.Unfinished || c.ExitCode == nil && c.Outcome == timeline.OutcomeUnknown && !e.IsCheck():
		return "asked to run " + line + " (no result was seen)"
	}
	return "ran " + line
}

// firstRequest passes over a greeting.
func (d *digest) firstRequest() *message {
	for _, t := range d.turns[:min(len(d.turns), 3)] {
		if m := t.request(); m != nil && len(m.Text) > barePrompt {
			return m
		}
	}
	return d.turns[0].request()
}

// rank lists the excerpts. A sentence that is said more than once, or nearly so, keeps its worth only where that is highest.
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
	said, heard := map[saying]bool{}, echoes{maphash.MakeSeed(), map[uint64]bool{}}
	latest := d.turns[len(d.turns)-1][0]
	for _, e := range d.excerpts {
		m := e.message
		key := saying{m.passages[e.index].Text, m.Type == timeline.Prompt}
		isEcho := heard.add(key.text, key.byUser) && latest.After(m.Event) && !m.approved
		// A short answer means something else each time.
		if m.Answers == "" && (isEcho || said[key] && (len(key.text) >= leastPassage || len(m.passages) > 1)) {
			m.worth[e.index] /= 20
		}
		said[key] = true
	}
	slices.SortStableFunc(d.excerpts, byWorth)
}
