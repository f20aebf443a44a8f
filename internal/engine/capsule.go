package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/room"
	"github.com/stateport/stateport/timeline"
)

// Situation is the state of the work, set against the code as it is now.
type Situation struct {
	State   *timeline.State
	Present capsule.Present
	// Tree is the id of the present code, and empty if it could not be read.
	Tree string
	// Threads are those of [Engine.Threads], unless the state is rewound.
	Threads []timeline.Thread

	// render is set if a capsule is wanted.
	render func(capsule.Present) (capsule.Capsule, error)
}

// situation reads the working copy while it folds the store and the transcripts, and then sets one
// against the other. It also prepares a capsule in the meantime, if one is wanted. It writes nothing.
func (e *Engine) situation(ctx context.Context, at Place, scope Scope, wanted *capsule.Options) (*Situation, error) {
	if !e.Store.Exists() {
		return nil, ErrNoStore
	}
	ready := make(chan *evidence.Version)
	go func() {
		current, err := e.Code.Current(ctx)
		if err != nil {
			e.Warn("the code could not be read, so checks are unknown: %v", err)
		}
		ready <- current
	}()
	awaitCurrent := sync.OnceValue(func() *evidence.Version { return <-ready })
	s := &Situation{}
	var err error
	scope.Unrecorded, scope.Files = true, func(state *timeline.State) []string { return append(state.Files(), awaitCurrent().Uncommitted()...) }
	if s.State, err = e.Fold(at, scope); err == nil && len(s.State.History().Ports()) == 0 {
		err = ErrNoPort
	}
	if err == nil && wanted != nil {
		s.render = capsule.Prepare(s.State, *wanted)
	}
	current := awaitCurrent()
	if err != nil {
		return nil, err
	}
	present := current.Present(ctx, s.State, e.Now())
	present.Uncommitted, present.MoreMarks = e.withoutSetup(ctx, present.Uncommitted), s.State.UnreadMarks()
	if s.State.From == nil {
		s.Threads = e.Threads(s.State.History())
		present.Threads = Listed(e, slices.DeleteFunc(slices.Clone(s.Threads), func(t timeline.Thread) bool { return t.Port == s.State.Port && !t.Aside }))
		present.Earlier = timeline.EarlierOnBranch(s.Threads, s.State.Port)
	}
	s.Present, s.Tree = present, current.Tree()
	return s, nil
}

// Request asks for a capsule. With no budget it has the project's.
type Request struct {
	Place
	capsule.Options
}

// Briefing is a capsule and what it was drawn from.
type Briefing struct {
	capsule.Capsule
	*Situation
}

// Capsule renders a capsule, and writes nothing.
func (e *Engine) Capsule(ctx context.Context, req Request) (*Briefing, error) {
	const leastMark = 8 // tokens, so no more marks than this could fit
	req.Budget = cmp.Or(req.Budget, e.Config().Budget)
	situation, err := e.situation(ctx, req.Place, Scope{Marks: req.Budget/leastMark + 1}, &req.Options)
	if err != nil {
		return nil, err
	}
	return e.render(situation, req)
}

func (e *Engine) render(situation *Situation, req Request) (*Briefing, error) {
	for i := range situation.Present.Commits {
		commit := &situation.Present.Commits[i]
		commit.Subject = e.Redact(commit.Subject)
	}
	rendered, err := situation.render(situation.Present)
	if err != nil {
		return nil, withBudgetHint(err)
	}
	if p := situation.State.Port; p != nil {
		frozen := e.Store.Path(port.Rooms, p.ID, room.CapsuleName(strings.ToLower(cmp.Or(req.Target, capsule.Targets()[0]))))
		if room.Edited(frozen) {
			e.Warn("%s was edited by hand, and this capsule does not hold those edits", frozen)
		}
	}
	return &Briefing{Capsule: rendered, Situation: situation}, nil
}

// withBudgetHint gives the error of a budget that is too small the kind for which front ends have a hint.
func withBudgetHint(err error) error {
	if small, ok := errors.AsType[*capsule.BudgetError](err); ok {
		return fault.New(fault.BudgetTooSmall, "%w", err).About("", strconv.Itoa(small.Least))
	}
	return err
}

// CapsuleResult is a briefing as every front end gives it in JSON.
type CapsuleResult struct {
	Text    string          `json:"text"`
	Tokens  int             `json:"tokens"`
	Omitted int             `json:"omitted"`
	Checks  []capsule.Check `json:"checks"`
	// PortID is set only by a continuation, to the port that it opened, and Worktree to its folder.
	PortID   string `json:"port_id,omitempty"`
	Worktree string `json:"worktree,omitempty"`
}

// Result counts the capsule's tokens.
func (b *Briefing) Result() CapsuleResult {
	return CapsuleResult{Text: b.Text, Tokens: capsule.Tokens(b.Text), Omitted: b.Omitted, Checks: b.Present.Checks}
}

// OtherAtWork reports whether a conversation other than the one with that id is in mid-turn on the situation's port.
func (s *Situation) OtherAtWork(conversation string) bool {
	isCaller := func(session timeline.Session) bool { return session.ID == conversation }
	return slices.ContainsFunc(s.Threads, func(t timeline.Thread) bool {
		return t.Port == s.State.Port && t.State == timeline.Running && t.ClientRuns && !slices.ContainsFunc(t.Port.Sessions, isCaller)
	})
}
