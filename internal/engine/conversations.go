package engine

import (
	"context"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/timeline"
)

// Conversations is what the lifecycle needs to know of the agents'
// conversations. Package capture provides it.
type Conversations interface {
	// OngoingPorts and RecentPorts return the ids of the ports that Engine.Ongoing and Engine.Recent
	// read whole. They pin the ones of which the methods below need only the header.
	OngoingPorts(x *index.Index) []string
	RecentPorts(x *index.Index) []string
	// CatchUp records the new lines of recent transcripts. It warns and never fails.
	CatchUp(ctx context.Context)
	// WithUnrecorded returns the history as CatchUp would leave it, and writes nothing.
	WithUnrecorded(ctx context.Context, history *timeline.History) *timeline.History
	// Current returns the port that "latest" means to the caller, or nil. own says
	// that it is the thread of the caller's own conversation.
	Current(history *timeline.History) (p *timeline.Port, own bool)
	// Active returns the active port that the caller writes to, or nil.
	Active(history *timeline.History) *timeline.Port
	// Destination is Active for a caller that is about to write, so it may open the
	// conversation's next port. ofCode says that the event is about this worktree's code.
	Destination(ctx context.Context, history *timeline.History, ofCode bool) (*timeline.Port, error)
	// Threads returns the open threads of all worktrees, most recently active first.
	Threads(history *timeline.History) []Thread
}

// Conversations returns what Options.Conversations made.
func (e *Engine) Conversations() Conversations { return e.conversations }

// CatchUp records the new lines of recent transcripts. It warns and never fails.
func (e *Engine) CatchUp(ctx context.Context) { e.conversations.CatchUp(ctx) }

// noConversations serves an engine that follows none: every caller is taken for a person.
type noConversations struct{ e *Engine }

func (noConversations) OngoingPorts(x *index.Index) []string {
	return x.Where(func(h *index.Head) bool { return h.Active })
}

func (n noConversations) RecentPorts(x *index.Index) []string {
	onBranch := x.Newest(1, func(h *index.Head) bool { return !h.Notes && h.Branch == n.e.Branch() })
	return append(onBranch, x.Newest(1, func(h *index.Head) bool { return !h.Notes })...)
}

func (noConversations) CatchUp(context.Context) {}

func (noConversations) WithUnrecorded(_ context.Context, history *timeline.History) *timeline.History {
	return history
}

func (n noConversations) Current(history *timeline.History) (*timeline.Port, bool) {
	return history.Latest(n.e.Worktree(), n.e.Branch()), false
}

func (n noConversations) Active(history *timeline.History) *timeline.Port {
	return history.Active(n.e.Worktree())
}

func (n noConversations) Destination(_ context.Context, history *timeline.History, _ bool) (*timeline.Port, error) {
	return n.Active(history), nil
}

func (noConversations) Threads(*timeline.History) []Thread { return nil }
