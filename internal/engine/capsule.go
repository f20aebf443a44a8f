package engine

import (
	"cmp"
	"context"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/room"
	"github.com/stateport/stateport/timeline"
)

// Situation is the state of the work, set against the code as it is now.
type Situation struct {
	History *timeline.History
	State   *timeline.State
	Present capsule.Present
	// Tree is the id of the present code, and empty if it could not be read.
	Tree string
}

// Situation reads the store, the transcripts and the working copy, and writes nothing.
func (e *Engine) Situation(ctx context.Context, at Place) (*Situation, error) {
	if !e.store.Exists() {
		return nil, ErrNoStore
	}
	looked := make(chan *evidence.Look)
	go func() {
		look, err := e.Code().Look(ctx)
		if err != nil {
			e.Warn("the code could not be read, so checks are unknown: %v", err)
		}
		looked <- look
	}()
	history, err := e.History()
	var state *timeline.State
	if err == nil {
		history = e.conversations.WithUnrecorded(ctx, history)
		state, err = e.State(history, at)
	}
	look := <-looked
	defer look.Close()
	if err != nil {
		return nil, err
	}
	present := look.Present(ctx, state, e.Now())
	present.Uncommitted = e.withoutSetup(ctx, present.Uncommitted)
	if state.From == nil {
		present.Threads = e.threadsBut(history, state.Port)
	}
	return &Situation{History: history, State: state, Present: present, Tree: look.Tree()}, nil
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
	req.Budget = cmp.Or(req.Budget, e.Config().Budget)
	situation, err := e.Situation(ctx, req.Place)
	if err != nil {
		return nil, err
	}
	for i := range situation.Present.Commits {
		commit := &situation.Present.Commits[i]
		commit.Subject = e.Redact(commit.Subject)
	}
	rendered, err := capsule.Render(situation.State, situation.Present, req.Options)
	if err != nil {
		return nil, err
	}
	if p := situation.State.Port; p != nil {
		frozen := e.store.Path(port.Rooms, p.ID, room.CapsuleName(strings.ToLower(cmp.Or(req.Target, capsule.Targets()[0]))))
		if room.Edited(frozen) {
			e.Warn("%s was edited by hand, and this capsule does not hold those edits", frozen)
		}
	}
	return &Briefing{Capsule: rendered, Situation: situation}, nil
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
