// Package capture turns agents' conversations into events, and takes each caller to its port.
//
// A host's adapter reads facts from a transcript, a converter makes events of
// them, and reconcile sets those against what the store holds and what hooks
// have witnessed. What is new is written through the engine.
//
// Front ends get their engine from [Open]. A hook records with a
// [Conversation], and [Import] takes in a transcript that no hook followed.
package capture

import (
	"cmp"
	"slices"

	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// Open returns an engine that follows the agents' conversations. In a repository
// that is left out, an agent gets none, and the user one that follows nobody.
func Open(opts engine.Options) (*engine.Engine, error) {
	opts.Conversations = func(e *engine.Engine) engine.Conversations { return &recorder{Engine: e} }
	e, err := engine.Open(opts)
	if err == nil && opts.Store == "" && projects.IsLeftOut(e.Repo) {
		if opts.Author != "" {
			return nil, projects.ErrLeftOut
		}
		opts.Conversations = nil
		return engine.Open(opts)
	}
	if err == nil && opts.Conversation != "" && opts.Store == "" && !e.Store.Exists() {
		return cmp.Or(enclosing(e, opts), e), nil
	}
	return e, err
}

// recorder reads transcripts for one request, and finds the port of its caller.
type recorder struct {
	*engine.Engine
	// betweenTurns says that a hook is calling as a conversation is resumed or prompted.
	// Only then does it join the work that another conversation has done in its place.
	betweenTurns bool
	// launchedAgain says that a conversation which has a port is being launched on another's work.
	launchedAgain bool
	// latestOf is the latest port of latestIn, which a request asks for more than once.
	latestOf *timeline.Port
	latestIn *timeline.History
}

// history returns every port's head, and the active ports whole.
func (r *recorder) history() (*timeline.History, error) { return r.Read(engine.Scope{}) }

// eventsOf returns a History with all that is recorded of a conversation, in whichever worktree.
func (r *recorder) eventsOf(sessionID string) (*timeline.History, error) {
	return r.Read(engine.Scope{Each: func(p *timeline.Port) timeline.Parts {
		return timeline.WholeIf(p.Events[0].Conversation == sessionID || slices.ContainsFunc(p.Sessions, func(s timeline.Session) bool { return s.ID == sessionID }))
	}})
}
