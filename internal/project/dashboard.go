package project

import (
	"context"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Dashboard is all that a dashboard shows.
type Dashboard struct {
	Outline
	History *timeline.History
	State   *timeline.State
	// Records are oldest first, and Checks have first those that need attention.
	Records []*Item
	Checks  []capsule.Check
	// Problems are the ports that could not be read.
	Problems []*port.Problem
}

// ReadDashboard gives the answers of Status and List from one reading of the store.
func ReadDashboard(ctx context.Context, e *engine.Engine) (*Dashboard, error) {
	if !e.Store.Exists() {
		return nil, engine.ErrNoStore
	}
	current := beginCurrent(ctx, e)
	var problems []*port.Problem
	state, err := e.Fold(engine.Place{}, engine.Scope{Parts: timeline.Whole, Skipped: func(skipped []*port.Problem) { problems = skipped }})
	if err != nil {
		return nil, err
	}
	p := newProject(e, state)
	w := &Dashboard{Outline: p.outline(), History: p.history, State: state, Checks: p.judged(ctx, current()), Problems: problems}
	for _, r := range p.state.Records {
		item := p.item(r.Event)
		if r.Check != "" {
			if run := p.state.Check(r.Check); run != nil {
				item.State = current().Judge(ctx, p.state, run).State
			}
		}
		w.Records = append(w.Records, &item)
	}
	return w, nil
}
