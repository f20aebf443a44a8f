package replay

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/timeline"
)

// turn is a prompt and what the agent did about it. Its numbers index the port's events.
type turn struct {
	prompt, last int
	// lastWords is the last thing that the agent said in it, or 0.
	lastWords int
	// step is what it did to the code, as far as snapshots show, and edited the files that it is known to have edited.
	step   snapshot.Step
	edited []string
}

func beginsTurn(e *timeline.Event) bool { return e.Type == timeline.Prompt && e.Via == "" }

// isStep reports whether an event is part of an agent's work between a prompt and its reply.
func isStep(e *timeline.Event) bool {
	return e.Command != nil && e.Author != "" || e.Type == timeline.Edit || e.Type == timeline.Progress || e.Type == timeline.Plan
}

func failed(e *timeline.Event) bool {
	return e.Command != nil && e.Command.Failing()
}

func findTurns(events []*timeline.Event, code []codeState) (turns []turn) {
	for i, e := range events {
		if beginsTurn(e) {
			turns = append(turns, turn{prompt: i})
		}
		if turns == nil || !isStep(e) && !e.Type.IsSpeech() && e.Type != timeline.Stopped {
			continue
		}
		t := &turns[len(turns)-1]
		t.last = i
		if e.Type == timeline.Reply || e.Type == timeline.Progress {
			t.lastWords = i
		}
	}
	for i := range turns {
		turns[i].findChanges(events, code)
	}
	return turns
}

func (t *turn) findChanges(events []*timeline.Event, code []codeState) {
	after, edited := "", map[string]bool{}
	for i := t.prompt + 1; i <= t.last; i++ {
		// If the turn was cut off, its last edits lead to a snapshot that a later event took.
		after = cmp.Or(code[i].step.To, after)
		if events[i].Type == timeline.Edit {
			for _, file := range events[i].Files {
				edited[file] = true
			}
		}
	}
	t.step, t.edited = stepBetween(code[t.prompt].tree, after), slices.Sorted(maps.Keys(edited))
}

// handovers names, by the index of an agent's first event, the other agent that was at work before.
func (in Input) handovers() map[int]string {
	working, from := "", map[int]string{}
	if page.Continued(in.History, in.Port) != nil {
		for _, e := range in.inherited() {
			working = cmp.Or(e.Author, working)
		}
	}
	for i, e := range in.Port.Events {
		if e.Author != "" && working != "" && e.Author != working {
			from[i] = page.Agent(in.Redact(working))
		}
		working = cmp.Or(e.Author, working)
	}
	return from
}
