package project

import (
	"context"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// Whole is all that a dashboard shows.
type Whole struct {
	Bearings
	History *timeline.History
	State   *timeline.State
	// Records are oldest first, and Checks have first those that need attention.
	Records  []*Item
	Checks   []capsule.Check
	Findings []Finding
}

// Survey gives the answers of Status, List and Doctor from one reading of the store.
func Survey(ctx context.Context, e *engine.Engine, machine setup.Machine) (*Whole, error) {
	if !e.Store().Exists() {
		return nil, engine.ErrNoStore
	}
	commits, look := recentCommits(ctx, e, commitsCounted), beginLook(ctx, e)
	defer func() { commits(); look().Close() }()
	p, problems, err := readWithProblems(e)
	if err != nil {
		return nil, err
	}
	w := &Whole{Bearings: p.bearings(), History: p.history, State: p.state, Checks: p.judged(ctx, look())}
	for _, r := range p.state.Records {
		item := p.item(r.Event)
		if r.Check != "" {
			if run := p.state.Check(r.Check); run != nil {
				item.State = look().Judge(ctx, p.state, run).State
			}
		}
		w.Records = append(w.Records, &item)
	}
	diagnosis, err := newExamination(p, commits()).run(ctx, problems, machine, false)
	if err != nil {
		return nil, err
	}
	w.Findings = diagnosis.Findings
	return w, nil
}
