package engine

import (
	"context"

	"github.com/stateport/stateport/internal/index"
)

// These are the narrow questions, whose cost hardly grows with the store. Each
// History that they return has its own ports and events, so compare those by id.

// Index returns the index of the store as it is now, and warns of each port that it has to pass over.
func (e *Engine) Index() (*index.Index, error) {
	if !e.store.Exists() {
		return nil, ErrNoStore
	}
	if e.indexKept {
		return e.index, nil
	}
	ctx := context.Background()
	if !e.opts.IndexBy.IsZero() {
		var cancel func()
		ctx, cancel = context.WithDeadline(ctx, e.opts.IndexBy)
		defer cancel()
	}
	e.index, e.indexKept = index.Open(ctx, e.store, e.index), e.opts.KeepHistory
	for _, problem := range e.index.Problems {
		e.Warn("%v; it is skipped and left untouched", problem)
	}
	return e.index, nil
}
