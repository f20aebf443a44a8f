package engine

import (
	"context"

	"github.com/stateport/stateport/timeline"
)

// Resume goes on in an active port of this worktree if the request is for that port
// as it stands, and then the Continuation has no Port. Otherwise it is [Engine.Continue].
func (e *Engine) Resume(ctx context.Context, req Request) (*Continuation, error) {
	briefing, child, err := e.planChild(ctx, req, e.Capsule)
	if err != nil {
		return nil, err
	}
	if !e.isActiveHere(briefing.State.Port) || briefing.State.From != nil {
		return e.openChild(ctx, briefing, child)
	}
	return &Continuation{Briefing: briefing, Dir: e.store.Root()}, nil
}

func (e *Engine) isActiveHere(p *timeline.Port) bool {
	return p.Status == timeline.Active && p.Worktree == e.Worktree()
}
