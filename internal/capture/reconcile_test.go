package capture

import (
	"slices"
	"strings"
	"testing"

	"github.com/stateport/stateport/timeline"
)

// prompts makes a prompt of each word. In "text@source", the source says where a transcript has it.
func prompts(words string) (events []*timeline.Event) {
	for word := range strings.FieldsSeq(words) {
		text, source, _ := strings.Cut(word, "@")
		events = append(events, &timeline.Event{Type: timeline.Prompt, Text: text, Source: source})
	}
	return events
}

func TestReconcile(t *testing.T) {
	// Each step is one write: what was read, and the texts that it must add.
	type step struct{ settled, tail, witnessed, want string }
	for name, steps := range map[string][]step{
		"settled lines are added in order": {{settled: "a@1 b@2", want: "a b"}},
		"the transcript repeats what a hook saw": {
			{witnessed: "a", want: "a"}, {settled: "a@1 b@2", want: "b"},
		},
		"a hook and the transcript tell it at once": {{settled: "a@1 b@2", witnessed: "a", want: "a b"}},
		"an open turn is read twice, and then settles": {
			{tail: "a@1", want: "a"}, {tail: "a@1"}, {settled: "a@1 b@2", want: "b"},
		},
		"all three tell it": {
			{witnessed: "a", want: "a"}, {tail: "a@1"}, {settled: "a@1"},
		},
		"the same words are said again": {
			{witnessed: "yes", want: "yes"}, {settled: "yes@1 yes@2", want: "yes"},
		},
		"hooks see the same words twice before the transcript has them": {
			{witnessed: "yes", want: "yes"}, {witnessed: "yes", want: "yes"}, {settled: "yes@1 yes@2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			session := timeline.Session{Host: "claude", ID: "A"}
			for i, step := range steps {
				read := newReading(session)
				read.settled, read.tail, read.witnessed = prompts(step.settled), prompts(step.tail), prompts(step.witnessed)
				read.offset += int64(len(read.settled))
				var events []*timeline.Event
				events, session = read.reconcile([]timeline.Session{session})
				var got []string
				for _, event := range events {
					got = append(got, event.Text)
				}
				if !slices.Equal(got, strings.Fields(step.want)) {
					t.Errorf("step %d added %q, want %q", i+1, got, step.want)
				}
			}
		})
	}
}

func TestReconcileLeavesLinesThatAnotherProcessHasRecorded(t *testing.T) {
	from := timeline.Session{Host: "claude", ID: "A", Offset: 10, Revision: 1}
	read := newReading(from)
	read.settled, read.witnessed, read.offset = prompts("a@1"), prompts("b"), 20
	held := timeline.Session{Host: "claude", ID: "A", Offset: 30, Revision: 2}

	events, session := read.reconcile([]timeline.Session{held})
	if len(events) != 1 || events[0].Text != "b" || session.Offset != 30 || session.Revision != 3 {
		t.Errorf("got %d events and %+v, want only what the hook saw, at offset 30 and revision 3", len(events), session)
	}
}
