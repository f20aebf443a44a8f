package engine

import (
	"context"

	"github.com/stateport/stateport/timeline"
)

// Conversations is what the lifecycle needs to know of the agents'
// conversations. Package capture provides it.
type Conversations interface {
	// CatchUp records what recent transcripts have gained. It warns and never fails.
	CatchUp(ctx context.Context)
	// WithUnrecorded returns the history as CatchUp would leave it, and writes nothing.
	WithUnrecorded(ctx context.Context, history *timeline.History) *timeline.History
}

// CatchUp records what recent transcripts have gained. It warns and never fails.
func (e *Engine) CatchUp(ctx context.Context) { e.conversations.CatchUp(ctx) }

// noConversations serves an engine that reads no transcripts.
type noConversations struct{}

func (noConversations) CatchUp(context.Context) {}

func (noConversations) WithUnrecorded(_ context.Context, history *timeline.History) *timeline.History {
	return history
}
