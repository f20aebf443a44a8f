// Package capture turns agents' conversations into events.
//
// A host's adapter reads facts from a transcript, a converter makes events of
// them, and reconcile sets those against what the store holds and what hooks
// have witnessed. What is new is written through the engine.
//
// Front ends get their engine from [Open]. A hook records with a
// [Conversation], and [Import] takes in a transcript that no hook followed.
package capture

import "github.com/stateport/stateport/internal/engine"

// Open returns an engine that follows the agents' conversations.
func Open(opts engine.Options) (*engine.Engine, error) {
	opts.Conversations = func(e *engine.Engine) engine.Conversations { return &recorder{Engine: e} }
	return engine.Open(opts)
}

// recorder reads transcripts for one request.
type recorder struct {
	*engine.Engine
}
