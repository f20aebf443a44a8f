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
	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/room"
	"github.com/stateport/stateport/timeline"
)

// Situation is the state of the work, set against the code as it is now.
type Situation struct {
	// History has every port, but in a Briefing perhaps only those that State needs.
	History *timeline.History
	State   *timeline.State
	Present capsule.Present
	// Tree is the id of the present code, and empty if it could not be read.
	Tree string

	// recent has the open threads.
	recent *timeline.History
	// render is set if a capsule is wanted.
	render func(capsule.Present) (capsule.Capsule, error)
}

// Situation reads the whole store, the transcripts and the working copy, and writes nothing.
func (e *Engine) Situation(ctx context.Context, at Place) (*Situation, error) {
	return e.situationFromAll(ctx, at, nil)
}

func (e *Engine) situationFromAll(ctx context.Context, at Place, wanted *capsule.Options) (*Situation, error) {
	return e.situation(ctx, wanted, func(func() *evidence.Version) (*Situation, error) {
		history, err := e.History()
		if err != nil {
			return nil, err
		}
		history = e.conversations.WithUnrecorded(ctx, history)
		state, err := e.State(history, at)
		return &Situation{History: history, State: state, recent: history}, err
	})
}

// situationNear is Situation at the end of a port, with only that many of the newest marks of each kind.
func (e *Engine) situationNear(ctx context.Context, req Request, marks int) (*Situation, error) {
	return e.situation(ctx, &req.Options, func(current func() *evidence.Version) (*Situation, error) {
		found, err := e.locate(req.Port, func(history *timeline.History) *timeline.History {
			return e.conversations.WithUnrecorded(ctx, history)
		})
		if err != nil {
			return nil, err
		}
		if found.index.IsEmpty() {
			return nil, ErrNoPort
		}
		seen, err := found.fold(index.Scope{Marks: marks, Concerned: func() []string { return current().Uncommitted() }})
		return &Situation{History: seen.History, State: seen.State, Present: capsule.Present{MoreMarks: seen.Unread.Marks}, recent: found.recent}, err
	})
}

// situation looks at the working copy while read reads the store, and then sets one against the other.
// It also prepares a capsule in the meantime, if one is wanted.
func (e *Engine) situation(ctx context.Context, wanted *capsule.Options, read func(current func() *evidence.Version) (*Situation, error)) (*Situation, error) {
	if !e.store.Exists() {
		return nil, ErrNoStore
	}
	ready := make(chan *evidence.Version)
	go func() {
		current, err := e.Code().Current(ctx)
		if err != nil {
			e.Warn("the code could not be read, so checks are unknown: %v", err)
		}
		ready <- current
	}()
	awaitCurrent := sync.OnceValue(func() *evidence.Version { return <-ready })
	s, err := read(awaitCurrent)
	if err == nil && wanted != nil {
		s.render = capsule.Prepare(s.State, *wanted)
	}
	current := awaitCurrent()
	defer current.Close()
	if err != nil {
		return nil, err
	}
	present := current.Present(ctx, s.State, e.Now())
	present.Uncommitted, present.MoreMarks = e.withoutSetup(ctx, present.Uncommitted), s.Present.MoreMarks
	if s.State.From == nil {
		present.Threads = e.ThreadsBut(s.recent, s.State.Port, current)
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

// Capsule renders a capsule, and writes nothing. It reads the whole store only for a place that names an event.
func (e *Engine) Capsule(ctx context.Context, req Request) (*Briefing, error) {
	if req.From != "" || req.Since != "" || req.KeepFailures {
		return e.capsuleFromAll(ctx, req)
	}
	// A mark usually takes more tokens than the first figure, and never fewer than the second.
	const usualMark, leastMark = 32, 4
	req.Budget = cmp.Or(req.Budget, e.Config().Budget)
	withMarksOf := func(tokens int) (*Briefing, error) {
		situation, err := e.situationNear(ctx, req, req.Budget/tokens+1)
		if err != nil {
			return nil, err
		}
		return e.render(situation, req)
	}
	briefing, err := withMarksOf(usualMark)
	if err != nil || briefing.Present.MoreMarks == 0 {
		return briefing, err
	}
	if isFull := capsule.Tokens(briefing.Text) > req.Budget-2*usualMark || req.MaxBytes > 0 && len(briefing.Text) > req.MaxBytes*9/10; isFull {
		return briefing, nil
	}
	return withMarksOf(leastMark)
}

// capsuleFromAll is Capsule with every port read.
func (e *Engine) capsuleFromAll(ctx context.Context, req Request) (*Briefing, error) {
	req.Budget = cmp.Or(req.Budget, e.Config().Budget)
	situation, err := e.situationFromAll(ctx, req.Place, &req.Options)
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
		frozen := e.store.Path(port.Rooms, p.ID, room.CapsuleName(strings.ToLower(cmp.Or(req.Target, capsule.Targets()[0]))))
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

// OtherAtWork reports whether a conversation other than the caller's is in mid-turn on the situation's port.
func (e *Engine) OtherAtWork(s *Situation) bool {
	isCaller := func(session timeline.Session) bool { return session.ID == e.opts.Conversation }
	return s.State.Port != nil && slices.ContainsFunc(e.conversations.Threads(s.recent), func(t Thread) bool {
		return t.Port.ID == s.State.Port.ID && t.Running && t.InTurn && !slices.ContainsFunc(t.Port.Sessions, isCaller)
	})
}
