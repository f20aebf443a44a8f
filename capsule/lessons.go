package capsule

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"github.com/stateport/stateport/timeline"
)

// In a long conversation, what was tried and given up is worth more than the chores that were finished.

// lesson is the worth of the newest, and the number of later ones at which that has halved.
var lesson = weight{62, 10}

// These are the only words that count for their meaning. In another language, a lesson is known
// only by the failure or the taking back that it follows, and a prohibition by its place in its prompt.
var prohibitions = []string{"do not ", "don't ", "never ", "must not "}

var lessonPhrases = []string{
	"n't work", "not work", "n't help", "not help", "no effect", "made it worse", "dead end", "gave up", "abandon",
	"revert", "rolled back", "backed out", "i tried", "we tried", "turns out", "turned out", "root cause", "not the cause", "red herring",
	"untouched", "pre-existing", // what it found there, and chose to leave
}

// undoingCommands take edits back.
var undoingCommands = []string{"git revert", "git restore", "git checkout -- ", "git checkout .", "git reset --hard"}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func says(text string, phrases []string) bool {
	return containsAny(strings.ReplaceAll(strings.ToLower(text), "’", "'"), phrases)
}

// findLessons marks the agent's messages that tell of a dead end, among so many of the newest bytes of the earlier turns.
func (d *digest) findLessons(bytes int) {
	for _, t := range slices.Backward(d.turns[:len(d.turns)-1]) {
		var next *message // the agent's next words
		failing := map[string]bool{}
		for _, m := range slices.Backward(t) {
			switch c := m.Command; {
			case m.isAgents():
				next, m.lesson, bytes = m, says(m.Text, lessonPhrases), bytes-len(m.Text)
			case c != nil && next != nil:
				// A check that the turn went on to pass was no dead end.
				_, ranAgain := failing[c.Line]
				failing[c.Line] = c.Failing()
				next.setback = next.setback || containsAny(c.Line, undoingCommands) || m.IsCheck() && c.Failing() && !ranAgain && next.Type == timeline.Reply
			}
		}
		if bytes < 0 {
			return
		}
	}
}

// weighLessons keeps them from fading with their age. The sentence after one usually gives its reason.
func (d *digest) weighLessons() {
	later := 0.0
	for _, m := range d.newestFirst() {
		at := -1
		if m.lesson {
			at = slices.IndexFunc(m.passages, func(p Passage) bool { return !p.Pasted && says(p.Text, lessonPhrases) })
		}
		if at < 0 && m.setback && len(m.passages) > 0 {
			at = 0
		}
		if at < 0 {
			continue
		}
		worth := lesson.worth / (1 + later/lesson.half)
		for i, share := range []float64{0.7, 1, 0.85} {
			if i += at - 1; i >= 0 && i < len(m.passages) && !m.passages[i].Pasted {
				m.worth[i] = max(m.worth[i], share*worth)
			}
		}
		later++
	}
}

// weighProhibitions raises what the user ruled out, however deep in a long prompt that is. The oldest come first.
func (d *digest) weighProhibitions() {
	earlier := 0.0
	for _, m := range slices.Concat(d.turns...) {
		for i, p := range m.passages {
			if m.Type == timeline.Prompt && !p.Pasted && says(p.Text, prohibitions) {
				m.worth[i] = max(m.worth[i], lesson.worth/(1+earlier/(2*lesson.half)))
				earlier++
			}
		}
	}
}

// isChore reports whether a turn only did a small thing that was asked of it, and is over. Its
// prompt was a question, or led to commands that changed no file: "can you add a test?", "commit and push".
func (t turn) isChore() bool {
	request := t.request()
	if request == nil || len(request.passages) != 1 || t[len(t)-1].Type != timeline.Reply {
		return false
	}
	ran := func(m *message) bool {
		return m.Command != nil && containsAny(m.Command.Line, []string{"git commit", "git push"})
	}
	return request.closingQuestion() == 0 || len(request.Text) <= briefPrompt && !t.edits() && slices.ContainsFunc(t, ran)
}

// echoes tells a passage that says little but what others have said, by the pairs of words in it.
type echoes struct {
	seed maphash.Seed
	said map[uint64]bool
}

// add takes in a passage, and reports whether it is such a one. Only the same side's words count against it.
func (e echoes) add(text string, byUser bool) bool {
	const leastPairs = 5
	var pairs, known int
	var previous uint64
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		hash := maphash.String(e.seed, word)
		pair := previous*31 + hash
		if byUser {
			pair = ^pair
		}
		if e.said[pair] {
			known++
		}
		e.said[pair], previous, pairs = true, hash, pairs+1
	}
	return pairs >= leastPairs && known*10 >= pairs*7
}
