package engine

import (
	"slices"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/timeline"
)

// RecordsRequest says what a caller will look at besides the records.
type RecordsRequest struct {
	// Names are ids that it will look up.
	Names []string
	// Checks are command lines whose latest runs it will ask for. Those of the named records are included.
	Checks []string
}

// Records is [Engine.Standing] for a caller who needs every record, and few other events.
// It reads the whole store only if one of the names is not a record's, or an event lies in the future.
func (e *Engine) Records(req RecordsRequest) (*timeline.History, *timeline.State, error) {
	found, err := e.locate("", nil)
	if err != nil {
		return nil, nil, err
	}
	// An update must sort after what it revises, which takes every port's times if a clock was ahead.
	if found.index.Latest(1, func(h *index.Head) bool { return h.Ended().After(e.Now()) }) != nil {
		return e.Standing(Place{})
	}
	scope := index.Scope{EndedTasks: true}
	for _, line := range req.Checks {
		scope.Checks = append(scope.Checks, line, shell.Runnable(line))
	}
	seen, err := found.fold(scope)
	if err != nil {
		return nil, nil, err
	}
	asked := len(scope.Checks)
	for _, name := range req.Names {
		event, err := seen.History.FindEvent(name, nil)
		if err != nil || seen.State.Record(event.UID) == nil {
			return e.Standing(Place{})
		}
		if line := seen.State.Record(event.UID).Check; shell.Runnable(line) != line && !slices.Contains(scope.Checks, line) {
			scope.Checks = append(scope.Checks, shell.Runnable(line))
		}
	}
	if len(scope.Checks) > asked {
		seen, err = found.fold(scope)
	}
	return seen.History, seen.State, err
}
