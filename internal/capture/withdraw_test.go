package capture

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/timeline"
)

func TestWithdrawalsNameWhatWasTakenBack(t *testing.T) {
	// An event is written type:text@second, and goes by that as its UID if it is held and its Source if not.
	parse := func(words string, held bool) (events []*timeline.Event) {
		for word := range strings.FieldsSeq(words) {
			kind, rest, _ := strings.Cut(word, ":")
			text, at, _ := strings.Cut(rest, "@")
			second, _ := strconv.Atoi(at)
			event := &timeline.Event{Type: timeline.Type(kind), Text: text, CreatedAt: time.Unix(int64(second), 0), Source: word}
			if held {
				event.UID, event.Source = word, ""
			}
			events = append(events, event)
		}
		return events
	}
	for name, c := range map[string]struct{ held, read, withdrawn, want string }{
		"read together": {
			read: "prompt:a@0 reply:A prompt:b@10 edit:x reply:B", withdrawn: ":b@10", want: "prompt:b@10 reply:B",
		},
		"a hook saw the turn and its replacement": {
			held: "prompt:b@9 reply:B prompt:c@20 reply:C", withdrawn: ":b@10", want: "prompt:b@9 reply:B",
		},
		"the end of the turn is read after its replacement": {
			held: "prompt:b@10 prompt:c@20", read: "stopped:cut", withdrawn: ":b@10", want: "prompt:b@10 stopped:cut",
		},
		"the same words before and after": {
			held: "prompt:yes@0 prompt:yes@10 prompt:yes@13", withdrawn: ":yes@12", want: "prompt:yes@10",
		},
		"a prompt between them that only a hook saw": {
			held: "prompt:a@0 prompt:blocked@5 prompt:b@10 prompt:c@20", withdrawn: ":a@0 :b@10", want: "prompt:a@0 prompt:blocked@5 prompt:b@10",
		},
		"a forgotten prompt": {
			held: "prompt:a@0 prompt:[forgotten]@10 reply:B", withdrawn: ":b@11", want: "prompt:[forgotten]@10 reply:B",
		},
		"never recorded": {held: "prompt:a@0 reply:A", withdrawn: ":b@10"},
	} {
		t.Run(name, func(t *testing.T) {
			withdrawal := &timeline.Event{Type: timeline.Withdrawal}
			var prompts []agent.PromptRef
			for _, e := range parse(c.withdrawn, false) {
				prompts = append(prompts, agent.Fact{Text: e.Text, At: e.CreatedAt}.Ref())
			}
			w := withdrawals{held: parse(c.held, true), facts: map[*timeline.Event]agent.Fact{withdrawal: {Kind: agent.Withdrawal, Withdrawn: prompts}}}
			events, _ := w.resolve(append(parse(c.read, false), withdrawal), nil)
			if got := strings.Join(withdrawal.Withdraws, " "); got != c.want || c.want == "" && len(events) > 0 {
				t.Errorf("it takes back %q in %d events, want %q", got, len(events), c.want)
			}
		})
	}
}
