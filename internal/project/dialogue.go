package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// Dialogue is one page of what was said in a port and in the work that it continues.
type Dialogue struct {
	PortID   string    `json:"port_id"`
	Page     int       `json:"page"`
	Pages    int       `json:"pages"`
	Messages []Message `json:"messages"`

	wording fault.Wording
}

// Message is one thing said, with the commands and edits that followed it. Those
// that came before anything was said belong to a message with no text.
type Message struct {
	ID      string        `json:"id,omitempty"`
	Type    timeline.Type `json:"type,omitempty"`
	Speaker string        `json:"speaker,omitempty"`
	Answers string        `json:"answers,omitempty"`
	Text    string        `json:"text,omitempty"`
	// Steps holds the latest of them, and MoreSteps counts the rest.
	Steps     []string `json:"steps,omitempty"`
	MoreSteps int      `json:"more_steps,omitempty"`
}

// ReadDialogue returns a page of the dialogue, counting from 1. Page 0 is the last, which
// is where a successor begins. What the user took back is left out.
func ReadDialogue(e *engine.Engine, at engine.Place, page int) (*Dialogue, error) {
	state, err := e.Fold(at, engine.Scope{Unrecorded: true})
	if err != nil {
		return nil, err
	}
	if state.Port == nil {
		return nil, engine.ErrNoPort
	}
	events := state.Dialogue
	if state.Finished { // the fold hands on nothing of a finished conversation
		events = slices.DeleteFunc(slices.Clone(state.Port.Events), func(e *timeline.Event) bool {
			return e.Forgotten || state.Withdrawn(e) || state.From != nil && e.After(state.From)
		})
	}
	pages := timeline.Pages(events)
	page = cmp.Or(page, len(pages))
	if page < 1 || page > len(pages) {
		return nil, fault.Invalid(fault.Plain, "there is no page %d; the dialogue has %s", page, prose.Count(len(pages), "page"))
	}
	return &Dialogue{PortID: state.Port.ID, Page: page, Pages: len(pages), Messages: messagesOf(pages[page-1]), wording: e.Wording}, nil
}

func messagesOf(events []*timeline.Event) []Message {
	messages := []Message{}
	for _, e := range events {
		var step string
		switch {
		case e.Type.IsSpeech():
			messages = append(messages, Message{ID: e.ID, Type: e.Type, Speaker: e.Speaker(), Answers: e.Answers, Text: e.Text})
			continue
		case e.Command != nil:
			step = capsule.DescribeRun(e, timeline.StepSize)
			step = strings.ToUpper(step[:1]) + step[1:]
		case e.Type == timeline.Edit:
			step = prose.Clip(e.Text, timeline.StepSize)
		case e.Type == timeline.Stopped:
			step = "The turn was " + prose.Clip(e.Text, timeline.StepSize)
		default:
			continue
		}
		if len(messages) == 0 {
			messages = []Message{{}}
		}
		last := &messages[len(messages)-1]
		if last.Steps = slices.Compact(append(last.Steps, step)); len(last.Steps) > timeline.StepsOnPage {
			last.Steps, last.MoreSteps = last.Steps[1:], last.MoreSteps+1
		}
	}
	return messages
}

// String sets every line of the text behind a mark, so that none can pass for another speaker.
func (m Message) String() string {
	var out strings.Builder
	if m.Speaker != "" {
		out.WriteString(m.Speaker)
		if m.Answers != "" {
			out.WriteString(` "` + term.Line(m.Answers) + `"`)
		}
		out.WriteString(" (" + m.ID + "):\n")
	}
	for line := range strings.Lines(term.Block(m.Text)) {
		out.WriteString(strings.TrimRight("> "+line, " \n") + "\n")
	}
	if m.MoreSteps > 0 {
		fmt.Fprintf(&out, "  %s, then:\n", prose.Count(m.MoreSteps, "step"))
	}
	for _, step := range m.Steps {
		out.WriteString("  " + term.Line(step) + "\n")
	}
	return out.String()
}

// Print implements Answer.
func (d *Dialogue) Print(s *term.Screen) {
	text := fmt.Sprintf("The dialogue of %s, page %d of %d.\n", d.PortID, d.Page, d.Pages)
	if len(d.Messages) == 0 {
		text = "No conversation is recorded in " + d.PortID + ".\n"
	}
	for _, m := range d.Messages {
		text += "\n" + m.String()
	}
	if d.Page > 1 {
		text += fmt.Sprintf("\nWhat came before is on %s %d.\n", d.wording.Arg("page"), d.Page-1)
	}
	if d.Page < d.Pages {
		text += fmt.Sprintf("\nIt goes on with %s %d.\n", d.wording.Arg("page"), d.Page+1)
	}
	fmt.Fprint(s, text)
}
