package capsule

import (
	"slices"
	"strings"
	"unicode"

	"github.com/stateport/stateport/internal/text/prose"
)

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
		distance += len(p.text)
		if distance > 2*mostPassage {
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
