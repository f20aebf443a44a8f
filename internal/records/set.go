package records

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// Set changes the record or the port with that id, or retires the mark or the check.
func Set(ctx context.Context, eng *engine.Engine, name string, v Values) (*Outcome, error) {
	if reflect.ValueOf(v).IsZero() {
		return nil, fault.Invalid(fault.NothingToSet, "no field was given").About(prose.Clip(name, 30), "")
	}
	to, err := eng.NoteDestination(ctx)
	if err != nil {
		return nil, err
	}
	state, err := eng.Fold(engine.Place{}, v.scope(name))
	if err != nil {
		return nil, err
	}
	e := &editor{Engine: eng, to: to, state: state}
	subject, err := e.subject(name)
	switch {
	case err != nil:
		return nil, err
	case subject.Type == timeline.Intent:
		return e.setPort(ctx, state.History().Port(subject.PortID), v)
	case v.Parent != nil:
		return nil, fault.Invalid(fault.Plain, "only a port has a parent, and %s is not one", subject.ID)
	case subject.Type.IsRecord():
		return e.revise(ctx, subject, v)
	case subject.Type.IsMark() || subject.IsCheck() || subject.Type == timeline.Change:
		return e.retire(ctx, subject, v)
	}
	return nil, fault.New(fault.NotSettable, "%s is an event of type %s, and only records, marks, checks and ports can be set", subject.ID, subject.Type).About(subject.ID, "")
}

// revise records an update of the fields that differ from the record as it stands.
func (e *editor) revise(ctx context.Context, subject *timeline.Event, v Values) (*Outcome, error) {
	r, err := recordOf(e.state, subject)
	if err != nil {
		return nil, err
	}
	wanted := r.Fields
	if err := e.fill(&wanted, subject.Type, v); err != nil {
		return nil, err
	}
	if err := e.link(&wanted, v); err != nil {
		return nil, err
	}
	if err := cmp.Or(refuseCycle(e.state, r, wanted), e.giveEvidence(ctx, r, subject.Type, &wanted, v)); err != nil {
		return nil, err
	}
	// What cannot be stored is refused before a commit is made, and a secret given again is no change.
	if err := e.Prepare(&timeline.Event{Fields: &wanted}); err != nil {
		return nil, err
	}
	outcome := &Outcome{Subject: subject}
	if v.Commit {
		if outcome.Commit, err = e.commitTask(ctx, subject.ID, &wanted); err != nil {
			return nil, err
		}
	}
	event := &timeline.Event{Type: timeline.Update, Claim: e.Claim, UID: engine.UIDFloorAfter(e.state.History(), r.Last())}
	if event.Update, event.Fields = r.Revise(wanted); event.Update == nil && !v.Confirm {
		return outcome, nil
	} else if event.Update == nil {
		event.Update = &timeline.Revision{Target: subject.UID, Changed: []string{}}
	}
	outcome.Event, event.Text = event, summary(subject, event)
	if wanted.Text == subject.Text {
		event.Text += ": " + prose.Clip(subject.Text, 100) // a later text is left out, since it can be forgotten by itself
	}
	if wanted.Status != r.Status {
		outcome.Guidance = e.guidance(subject.Type, wanted.Status)
		e.warnOfUnfinished(r, wanted)
	}
	if v.Files != nil {
		e.WarnOfMissing(wanted.Files)
	}
	event.Snapshot = e.Snapshot(ctx, e.to.Code, wanted.Files...)
	err = e.RecordOrNote(ctx, e.to, event, func() error {
		if v.Goal == nil && v.After == nil {
			return nil
		}
		now, err := e.Fold(engine.Place{}, engine.Scope{}) // another writer may have made the other half of a cycle
		if err != nil {
			return err
		}
		return refuseCycle(now, r, wanted)
	})
	if err != nil && outcome.Commit != "" {
		return nil, fault.New(fault.CommittedButUnset, "commit %.7s was made, but the task is unchanged: %w", outcome.Commit, err).About(subject.ID, outcome.Commit[:7])
	}
	return outcome, err
}

// retire ends or confirms a mark or a check, which have no other fields to set.
func (e *editor) retire(ctx context.Context, subject *timeline.Event, v Values) (*Outcome, error) {
	event := &timeline.Event{
		Type: timeline.Update, Claim: e.Claim, UID: engine.UIDFloorAfter(e.state.History(), subject),
		Update: &timeline.Revision{Target: subject.UID, Changed: []string{}},
	}
	if !reflect.DeepEqual(v, Values{Confirm: true}) {
		status, _ := ParseStatus(valueOf(v.Status)) // refused below, in better words
		if !status.Ended() || !reflect.DeepEqual(v, Values{Status: v.Status, Reason: v.Reason}) {
			return nil, fault.Invalid(fault.OnlyRetirable, "%s is not a record, so it can only be retired, with %s done or dropped", subject.ID, fault.Arg("status")).About(subject.ID, "")
		}
		if e.state.RetiredBy(subject) != nil {
			return &Outcome{Subject: subject}, nil
		}
		event.Update, event.Fields = (&timeline.Record{Event: subject}).Revise(timeline.Fields{Status: status, Reason: valueOf(v.Reason)})
	}
	// The subject's text is left out, because an update is shared and a check from a transcript is not.
	event.Text = summary(subject, event)
	event.Snapshot = e.Snapshot(ctx, e.to.Code)
	return &Outcome{Subject: subject, Event: event}, e.RecordOrNote(ctx, e.to, event, nil)
}

// summary is the text of an update, as a timeline shows it.
func summary(subject, update *timeline.Event) string {
	name := string(subject.Type)
	if subject.IsCheck() {
		name = "check"
	}
	switch name += " " + subject.ID; {
	case len(update.Update.Changed) == 0:
		return "Confirmed " + name
	case slices.Contains(update.Update.Changed, "status"):
		return fmt.Sprintf("Set %s to %s", name, update.Fields.Status)
	}
	return fmt.Sprintf("Changed %s of %s", strings.Join(update.Update.Changed, ", "), name)
}
