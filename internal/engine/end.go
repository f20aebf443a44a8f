package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// maxChangedFiles bounds the list on a closing event; its snapshot still has them all.
const maxChangedFiles = 5000

// ErrNoNextStep is the cause of a refusal to end a port that says nothing of what comes next.
var ErrNoNextStep error = fault.New(fault.NoNextStep, "the port is still active, because the next agent needs a next step")

// Answers are what end asks: what changed, what was decided, and what comes next.
type Answers struct {
	Changed, Decisions []string
	Next               string
	// Done says that the work is finished, in place of a next step.
	Done bool
}

// Suggest draws answers from the active port's marks and from git.
func (e *Engine) Suggest(ctx context.Context) (Answers, error) {
	state, err := e.foldToEnd()
	if err != nil {
		return Answers{}, err
	}
	p := state.Port
	var answers Answers
	for _, decision := range state.Decisions {
		if decision.PortID == p.ID {
			answers.Decisions = append(answers.Decisions, decision.Text)
		}
	}
	if next := ownNext(state); next != nil {
		answers.Next = next.Text
	}
	current, _ := e.codeOf(p).Current(ctx) // without the code there is less to suggest
	if differences, _ := current.Since(ctx, firstTree(p)); len(differences) > 0 {
		answers.Changed = []string{"Edited " + prose.List(snapshot.Paths(differences), 6)}
	}
	return answers, nil
}

// foldToEnd returns the state of the port that the caller writes to.
func (e *Engine) foldToEnd() (*timeline.State, error) {
	r, err := e.begin(Scope{})
	if err != nil {
		return nil, err
	}
	p, err := e.PortToWrite(r.history)
	if err != nil {
		return nil, err
	}
	return r.fold(p, true, Place{})
}

// End pauses the active port in one write, and returns its id. Answers that
// repeat a mark are not recorded twice.
func (e *Engine) End(ctx context.Context, answers Answers) (portID string, err error) {
	if answers.Done && Tidy(answers.Next) != "" {
		return "", fault.Invalid(fault.Plain, "finished work has no next step; say that it is done or what comes next, not both")
	}
	e.Conversations.CatchUp(ctx)
	state, err := e.foldToEnd()
	if err != nil {
		return "", err
	}
	p := state.Port
	var events []*timeline.Event
	add := func(t timeline.Type, given string, standing ...*timeline.Event) {
		given = Tidy(given)
		repeats := func(old *timeline.Event) bool { return old != nil && old.PortID == p.ID && old.Text == e.Redact(given) }
		if given != "" && !slices.ContainsFunc(standing, repeats) {
			events = append(events, &timeline.Event{Type: t, Text: given, Claim: e.Claim})
		}
	}
	for _, change := range answers.Changed {
		add(timeline.Change, change)
	}
	for _, decision := range answers.Decisions {
		add(timeline.Decision, decision, state.Decisions...)
	}
	switch {
	case answers.Done:
		events = append(events, e.statusUpdate(p, timeline.Done))
	case Tidy(answers.Next) == "" && ownNext(state) == nil:
		return "", ErrNoNextStep
	default:
		add(timeline.Next, answers.Next, state.Next)
	}

	if _, err := e.finish(ctx, p, e.codeOf(p), timeline.Confirmed, events); err != nil {
		return "", err
	}
	e.endPredecessors(ctx, state)
	return p.ID, nil
}

// endPredecessors ends the ports of the conversations that the state's port took over from.
func (e *Engine) endPredecessors(ctx context.Context, state *timeline.State) {
	for _, p := range state.Subject {
		if p != state.Port && p.Status == timeline.Active && p.Automatic && state.History().Tip(p) == state.Port {
			_, _ = e.EndUnasked(ctx, p) // or else it is ended once it is idle
		}
	}
}

// EndUnasked ends a port that nobody is there to ask about, and returns its last
// event.
func (e *Engine) EndUnasked(ctx context.Context, p *timeline.Port) (*timeline.Event, error) {
	r, err := e.begin(Scope{})
	if err != nil {
		return nil, err
	}
	state, err := r.fold(p, true, Place{})
	if err != nil {
		return nil, err
	}
	p = cmp.Or(state.Port, p)
	var events []*timeline.Event
	if next := inferNext(state); state.Next == nil && next != "" {
		events = append(events, &timeline.Event{Type: timeline.Next, Text: next, Claim: timeline.Inferred})
	}
	code := e.codeOf(p)
	if idle := e.Now().Sub(p.Last().CreatedAt); p.Branch != e.Branch() || idle > e.Config().Idle() {
		// The port did not leave the code as it is now, and a snapshot would hide what has changed since.
		code = evidence.New(nil, e.Store)
	}
	return e.finish(ctx, p, code, timeline.Inferred, events)
}

// inferNext returns "" unless a check of the port is failing.
func inferNext(state *timeline.State) string {
	for _, check := range slices.Backward(state.Checks) {
		if check.PortID == state.Port.ID && check.Command != nil && check.Command.Outcome == timeline.OutcomeFailed {
			return "Find out why this fails: " + prose.Clip(check.Command.Line, 500)
		}
	}
	return ""
}

// finish records the answers and the two closing events, and returns the last.
// The claim is Confirmed if someone asked for the ending.
func (e *Engine) finish(ctx context.Context, p *timeline.Port, code *evidence.Code, claim timeline.Claim, answers []*timeline.Event) (*timeline.Event, error) {
	closed := &timeline.Event{Type: timeline.Closed, Text: "The port was ended.", Claim: claim}
	handoff := &timeline.Event{Type: timeline.Handoff, Text: "Ready to hand off.", Claim: timeline.Confirmed}
	events := slices.Concat(answers, []*timeline.Event{closed, handoff})

	// The last event keeps the ids of the files that notes name, since those are
	// judged against the code as the port left it.
	handoff.Snapshot = e.Snapshot(ctx, code, namedFiles(p)...)
	if at := handoff.Snapshot; at != nil {
		for _, event := range events[:len(events)-1] {
			event.Snapshot = &timeline.Snapshot{Tree: at.Tree, Head: at.Head, Branch: at.Branch, Unstored: at.Unstored}
		}
		if first := firstTree(p); first != "" && at.Tree != "" {
			differences, _ := code.Trees().Diff(ctx, first, at.Tree) // the first snapshot may have expired
			closed.Files = snapshot.Paths(differences[:min(len(differences), maxChangedFiles)])
		}
	}
	return handoff, e.record(ctx, Destination{portID: p.ID}, port.Addition{Events: events, End: true})
}

// ownNext returns the next step if this port recorded it; an inherited one is what the port set out to do.
func ownNext(state *timeline.State) *timeline.Event {
	if state.Next == nil || state.Next.PortID != state.Port.ID {
		return nil
	}
	return state.Next
}

// firstTree returns the code that a port began with. A version 1 port knows only its commit.
func firstTree(p *timeline.Port) string {
	for _, event := range p.Events {
		if s := event.Snapshot; s != nil && s.Tree != "" {
			return s.Tree
		} else if s != nil && s.Head != "" {
			return s.Head
		}
	}
	return ""
}

func namedFiles(p *timeline.Port) []string {
	var paths []string
	for _, event := range p.Events {
		if event.Type == timeline.Decision || event.Type == timeline.Failed || event.Type == timeline.Rule {
			paths = append(paths, event.Files...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
