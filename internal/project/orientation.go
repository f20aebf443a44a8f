package project

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const introduction = "Stateport records this project's work. Look back with `stateport search WORDS`; leave a note with `stateport mark -t decision|failed|next \"...\"`."

// Orientation is what an agent is told before its request is known: what holds for any work here, and which work is open.
func Orientation(ctx context.Context, e *engine.Engine) (string, error) {
	const mostRules, marksRead = 12, 20
	state, err := e.Fold(engine.Place{}, engine.Scope{Marks: marksRead, Unrecorded: true})
	if err != nil {
		return "", err
	}
	lines := []string{introduction}
	decisions := state.Decisions[max(0, len(state.Decisions)-marksRead):] // a fuller reading may have more
	if recorded := slices.Concat(standingLines(state, nil, mostRules), decisionLines(e, state, decisions), failingLines(ctx, e, state)); recorded != nil {
		lines = append(append(lines, "Recorded here:"), recorded...)
	}
	if open := threadLines(e, state.History()); open != nil {
		lines = append(append(lines, "Open work, to take up only if asked:"), open...)
	}
	return strings.Join(lines, "\n"), nil
}

// decisionLines gives the newest that hold for the code here.
func decisionLines(e *engine.Engine, state *timeline.State, decisions []*timeline.Event) (lines []string) {
	const most = 3
	for _, d := range slices.Backward(decisions) {
		if len(lines) < most && !state.Abandoned(d) && state.UndoneBy(d) == nil && !state.Apart(state.PortOf(d)) {
			text := layout.Clip(layout.Join(": ", strings.TrimSuffix(d.Text, "."), d.Why), layout.Long)
			lines = append(lines, "- Decided: "+prose.Text(text)+layout.Aside(prose.Ago(d.CreatedAt, e.Now()), layout.SharedLabel(d)))
		}
	}
	return lines
}

// failingLines names the checks that failed on the very code that is here now.
func failingLines(ctx context.Context, e *engine.Engine, state *timeline.State) (lines []string) {
	const most = 2
	failed := slices.DeleteFunc(slices.Clone(state.Checks), func(run *timeline.Event) bool {
		return run.Command == nil || !run.Command.Failing() || run.Snapshot == nil || run.Shared
	})
	if len(failed) == 0 {
		return nil
	}
	current, _ := e.Code.Current(ctx) // without the code, no check is known to fail on it
	for _, run := range slices.Backward(failed) {
		if check := current.Judge(ctx, state, run); len(lines) < most && check.State == capsule.Failing && check.SameCode != nil && *check.SameCode {
			lines = append(lines, "- Fails on this code: "+prose.Code(prose.Clip(check.Command, layout.Long)))
		}
	}
	return lines
}

// threadLines lists the open work. Work that only rests piles up wherever people commit late, so it has one line unless there is little.
func threadLines(e *engine.Engine, history *timeline.History) (lines []string) {
	const most, titleSize = 3, 60
	const answerTime = 24 * time.Hour // a question that has waited longer was as a rule an offer that nobody wanted
	open, resting := engine.Listed(e, e.Threads(history)), false
	for _, t := range open {
		rests := t.State == timeline.Resting || t.State == timeline.AwaitsAnswer && e.Now().Sub(t.At) > answerTime
		if len(lines) == most || rests && resting && len(open) > most {
			continue
		}
		resting = resting || rests
		about := prose.Text(layout.Clip(t.Describe(e.Now(), e.Branch()), layout.Long))
		lines = append(lines, "- "+prose.Text(layout.Clip(t.Title, titleSize))+" ("+about+"): "+prose.Code(t.ForAgent()))
	}
	if more := len(open) - len(lines); more > 0 {
		lines = append(lines, "- And "+prose.Count(more, "other")+": `stateport status`")
	}
	return lines
}
