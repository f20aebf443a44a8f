package agent

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/stateport/stateport/internal/agent/lazyjson"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Kind says what a Fact is about.
type Kind string

// The kinds of fact.
const (
	Prompt     Kind = "prompt"     // the user said Text, by the way that Via names
	Notice     Kind = "notice"     // the client or another agent sent Text, which may be unknown, in the user's place
	Progress   Kind = "progress"   // the agent said Text, and went on working
	Ran        Kind = "command"    // the agent ran Command
	Edited     Kind = "edit"       // the agent changed Files
	Viewed     Kind = "view"       // the agent read Files, which only hooks tell of
	Plan       Kind = "plan"       // the agent's plan stood at Steps, which may be none
	Proposal   Kind = "proposal"   // the agent put the plan in Text to the user
	Summary    Kind = "summary"    // the host replaced the conversation so far with Text
	Reply      Kind = "reply"      // a turn came to its Ending, and Text was the last thing said
	Withdrawal Kind = "withdrawal" // the user took back the Withdrawn prompts, and all that was said in answer
	Return     Kind = "return"     // the user went back to the Withdrawn prompts, which stand again
)

// Ending is how a turn ended.
type Ending string

// The endings. CutOff is a turn that just stops: the client was killed, or is
// still at work.
const (
	Completed   Ending = "completed"
	Interrupted Ending = "interrupted"
	UsageLimit  Ending = "usage_limit"
	Errored     Ending = "error"
	CutOff      Ending = "cut_off"
)

// Fact is one thing that a transcript says happened.
type Fact struct {
	Kind Kind `json:"kind"`
	// Key is unique in the conversation and the same on every reading.
	Key     string    `json:"key"`
	At      time.Time `json:"at,omitzero"`
	Text    string    `json:"text,omitempty"`
	Ending  Ending    `json:"ending,omitempty"`
	Command Command   `json:"command,omitzero"`
	Files   []string  `json:"files,omitempty"`
	Steps   []Step    `json:"steps,omitempty"`
	// Resets is when the limit that ended the turn resets, if the host says.
	Resets time.Time `json:"resets,omitzero"`
	// Via and Answers are as in a timeline.Event.
	Via       timeline.Via `json:"via,omitempty"`
	Answers   string       `json:"answers,omitempty"`
	Withdrawn []PromptRef  `json:"withdrawn,omitempty"`
}

// Command is a shell command and what became of it.
type Command struct {
	Line string `json:"line"`
	Dir  string `json:"dir,omitempty"`
	// Exit is nil if the command was not seen to finish.
	Exit   *int   `json:"exit,omitempty"`
	Output string `json:"output,omitempty"`
	// Refused is set if the user kept it from running or from running to its end, or had yet to approve it.
	Refused bool `json:"refused,omitempty"`
	// Background is set if it was asked to run in the background. OutputFile then has its output.
	Background bool   `json:"background,omitempty"`
	OutputFile string `json:"output_file,omitempty"`
}

// Step is one item of an agent's plan.
type Step struct {
	ID     string `json:"id,omitempty"`
	Text   string `json:"text"`
	Status string `json:"status"` // pending, in_progress, completed or cancelled
}

// TextSize is about the most that a fact keeps of one message or one command's output.
const TextSize = 16 << 10

// Steps reads a plan whose items keep their words under the given name.
func Steps(list lazyjson.Value, name string) []Step {
	var steps []Step
	for step := range list.Objects() {
		steps = append(steps, Step{Text: Abridged(step.Text(name)), Status: step.Text("status")})
	}
	return steps
}

// Content returns a message's text, be it a string or a list of parts.
func Content(content lazyjson.Value) string {
	return joinParts(content, lazyjson.Value.Text)
}

// Typed returns what a person typed of a message. It leaves out the elements that the
// host is known to add, and whatever an app has put around it.
func Typed(content lazyjson.Value, wrappers ...string) string {
	return prose.OwnWords(ContentWithout(content, wrappers...))
}

// ContentWithout is Content without the elements of those names.
func ContentWithout(content lazyjson.Value, wrappers ...string) string {
	return joinParts(content, func(part lazyjson.Value) string {
		text := part.Text()
		for _, name := range wrappers {
			text = withoutElement(text, name)
		}
		return text
	})
}

func joinParts(content lazyjson.Value, read func(lazyjson.Value) string) string {
	if content.IsText() {
		return strings.TrimSpace(read(content))
	}
	var texts []string
	for part := range content.Objects() {
		if !part.Get("thought").True() {
			if text := read(part.Get("text")); text != "" {
				texts = append(texts, text)
			}
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// Element returns what is inside the first element of that name in a text, or "".
func Element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	if inside, _, closed := strings.Cut(rest, "</"+name+">"); closed {
		return strings.TrimSpace(inside)
	}
	return ""
}

// Chosen returns the answer to a form's question, followed by the description of the option that it names.
func Chosen(answer string, options lazyjson.Value) string {
	for option := range options.Objects() {
		if answer != "" && option.Text("label") == answer && option.Text("description") != "" {
			return answer + ": " + option.Text("description")
		}
	}
	return answer
}

// withoutElement leaves alone one that is unclosed, quoted as code, indented or in
// a sentence: that is someone writing about it, or pasting their own.
func withoutElement(text, name string) string {
	var kept strings.Builder
	for backticks := 0; ; {
		before, inside, _ := strings.Cut(text, "<"+name+">")
		_, after, closed := strings.Cut(inside, "</"+name+">")
		if !closed {
			if kept.Len() == 0 {
				return text
			}
			return kept.String() + text
		}
		backticks += strings.Count(before, "`")
		follows := strings.TrimRight(before, " \t") != before && strings.TrimSpace(before) != ""
		if backticks%2 == 1 || follows {
			before = text[:len(text)-len(after)]
		}
		kept.WriteString(before)
		text = after
	}
}

// NumberAfter returns the number in a line that is the label and a number.
func NumberAfter(line, label string) *int {
	digits, labelled := strings.CutPrefix(line, label)
	n, err := strconv.Atoi(strings.TrimSpace(digits))
	if !labelled || err != nil {
		return nil
	}
	return &n
}

// Abridged drops the middle of a text longer than TextSize.
func Abridged(text string) string { return AbridgedTo(text, TextSize) }

// AbridgedTo drops the middle of a text longer than size. It cuts at a space or
// outside ASCII, so that no half of a secret is left for redaction to miss.
func AbridgedTo(text string, size int) string {
	if len(text) <= size {
		return text
	}
	outsideSecrets := func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }
	head, tail := text[:size/2-4], text[len(text)-size/2+4:]
	if end := strings.LastIndexFunc(head, outsideSecrets); end > 0 {
		head = head[:end]
	}
	tail = strings.TrimLeftFunc(tail, func(r rune) bool { return !outsideSecrets(r) })
	return strings.ToValidUTF8(head, "") + " … " + strings.TrimSpace(strings.ToValidUTF8(tail, ""))
}
