package engine

import (
	"context"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Conversations is what the lifecycle needs to know of the agents'
// conversations. Package capture provides it.
type Conversations interface {
	// CatchUp records the new lines of recent transcripts. It warns and never fails.
	CatchUp(ctx context.Context)
	// Unrecorded returns what CatchUp would add to each port, by id, and writes nothing. The Sessions are all of the port's.
	Unrecorded(history *timeline.History) map[string]port.Addition
	// Current returns the port that "latest" means to the caller, or nil. own says
	// that it is the thread of the caller's own conversation.
	Current(history *timeline.History) (p *timeline.Port, own bool)
	// Active returns the active port that the caller writes to, or nil.
	Active(history *timeline.History) *timeline.Port
	// Destination is Active for a caller that is about to write, so it may open the
	// conversation's next port. ofCode says that the event is about this worktree's code.
	Destination(ctx context.Context, history *timeline.History, ofCode bool) (*timeline.Port, error)
	// TakeUp makes the caller's conversation go on with a port's work, and returns
	// the port that it then writes to. That is nil if the caller has no port of its own.
	TakeUp(ctx context.Context, history *timeline.History, p *timeline.Port) (*timeline.Port, error)
	// Clients reports whether a client of the thread's conversations runs, or else may.
	Clients(t timeline.Thread) (runs, mayRun bool)
}

// noConversations serves an engine that follows none: every caller is taken for a person.
type noConversations struct{ e *Engine }

func (noConversations) CatchUp(context.Context) {}

func (noConversations) Unrecorded(*timeline.History) map[string]port.Addition { return nil }

func (n noConversations) Current(history *timeline.History) (*timeline.Port, bool) {
	return history.Latest(n.e.Worktree, n.e.Branch()), false
}

func (n noConversations) Active(history *timeline.History) *timeline.Port {
	return history.Active(n.e.Worktree)
}

func (n noConversations) Destination(_ context.Context, history *timeline.History, _ bool) (*timeline.Port, error) {
	return n.Active(history), nil
}

func (noConversations) TakeUp(context.Context, *timeline.History, *timeline.Port) (*timeline.Port, error) {
	return nil, nil
}

func (noConversations) Clients(timeline.Thread) (runs, mayRun bool) { return false, false }
