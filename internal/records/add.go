package records

import (
	"cmp"
	"context"
	"reflect"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/timeline"
)

// Add opens a record, creating the store if need be.
func Add(ctx context.Context, eng *engine.Engine, t timeline.Type, v Values) (*Outcome, error) {
	e := &editor{Engine: eng}
	if !t.IsRecord() {
		return nil, fault.Invalid(fault.Plain, "%.40q is not a type of record; choose from goal, task, rule, risk, question and map", t)
	}
	if v.Commit {
		return nil, fault.Invalid(fault.Plain, "%s finishes a task that exists; add the task first", fault.Arg("commit"))
	}
	f := timeline.Fields{Status: statusesOf(t)[0]}
	if err := e.fill(&f, t, v); err != nil {
		return nil, err
	}
	var err error
	if e.to, err = e.NoteDestination(ctx); err != nil {
		return nil, err
	}
	e.state = timeline.NewHistory(nil).Fold(timeline.View{})
	if e.Store.Exists() && (v.Goal != nil || v.After != nil || f.Status == timeline.Done) { // nothing else needs the store read
		if e.state, err = e.Fold(engine.Place{}, v.scope()); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(e.link(&f, v), e.giveEvidence(ctx, nil, t, &f, v)); err != nil {
		return nil, err
	}
	event := &timeline.Event{Type: t, Text: f.Text, Why: f.Why, Files: f.Files, Claim: e.Claim}
	outcome := &Outcome{Subject: event, Event: event, Guidance: e.guidance(t, f.Status)}
	f.Text, f.Why, f.Files = "", "", nil
	if f.Status == statusesOf(t)[0] {
		f.Status = ""
	}
	if !reflect.ValueOf(f).IsZero() {
		event.Fields = &f
	}
	if err := e.Prepare(event); err != nil { // before the snapshot creates a store
		return nil, err
	}
	e.WarnOfMissing(event.Files)
	event.Snapshot = e.Snapshot(ctx, e.to.Code, event.Files...)
	return outcome, e.RecordOrNote(ctx, e.to, event, nil)
}
