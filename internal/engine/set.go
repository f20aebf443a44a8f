package engine

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Set changes the record or the port with that id, or retires the mark or the check.
func (e *Engine) Set(ctx context.Context, name string, v Values) (*Outcome, error) {
	if reflect.ValueOf(v).IsZero() {
		return nil, BadValuef("say what to change, as in: stateport set %.30s --status in_progress", name)
	}
	to, err := e.destination(ctx, false)
	if err != nil {
		return nil, err
	}
	history, state, err := e.Standing(Place{})
	if err != nil {
		return nil, err
	}
	subject, err := e.subject(history, name)
	switch {
	case err != nil:
		return nil, err
	case subject.Type == timeline.Intent:
		return e.setPort(ctx, history, history.Port(subject.PortID), v)
	case subject.Type.IsRecord():
		return e.revise(ctx, to, history, state, subject, v)
	case subject.Type.IsMark() || subject.IsCheck() || subject.Type == timeline.Change:
		return e.retire(ctx, to, history, state, subject, v)
	}
	return nil, fmt.Errorf("%s is an event of type %s, and only records, marks, checks and ports can be set; to erase its text: stateport forget %[1]s", subject.ID, subject.Type)
}

func (e *Engine) revise(ctx context.Context, to destination, history *timeline.History, state *timeline.State, subject *timeline.Event, v Values) (*Outcome, error) {
	r, err := inSight(state, subject)
	if err != nil {
		return nil, err
	}
	wanted := r.Fields
	if err := e.fill(&wanted, subject.Type, v); err != nil {
		return nil, err
	}
	if err := e.link(history, state, &wanted, v); err != nil {
		return nil, err
	}
	if err := cmp.Or(refuseCycle(state, r, wanted), e.prove(ctx, history, state, to.code, r, subject.Type, &wanted, v)); err != nil {
		return nil, err
	}
	// What cannot be stored is refused before a commit is made, and a secret given again is no change.
	if _, err := e.settings(); err != nil {
		return nil, err
	}
	if err := e.Prepare(&timeline.Event{Fields: &wanted}); err != nil {
		return nil, err
	}
	outcome := &Outcome{Subject: subject}
	if v.Commit {
		if outcome.Commit, err = e.commitTask(ctx, subject.ID, &wanted); err != nil {
			return nil, err
		}
	}
	event := &timeline.Event{Type: timeline.Update, Claim: e.claim(), UID: floorAfter(history, r.Last())}
	if event.Update, event.Fields = r.Revise(wanted); event.Update == nil && !v.Confirm {
		return outcome, nil
	} else if event.Update == nil {
		event.Update = &timeline.Revision{Target: subject.UID, Changed: []string{}}
	}
	if outcome.Event, event.Text = event, summary(subject, event); wanted.Text == subject.Text {
		event.Text += ": " + prose.Clip(subject.Text, 100) // a later text is left out, since it can be forgotten by itself
	}
	if wanted.Status != r.Status {
		outcome.Guidance = e.guidance(subject.Type, wanted.Status)
		e.warnOfUnfinished(state, r, wanted)
	}
	if v.Files != nil {
		e.warnOfMissing(wanted.Files)
	}
	event.Snapshot = e.snapshot(ctx, to.code, wanted.Files...)
	err = e.Write(ctx, []*timeline.Event{event}, func(w *port.Writer) error {
		if v.Goal != nil || v.After != nil { // another writer may have made the other half of a cycle
			_, now, err := e.Standing(Place{})
			if err != nil {
				return err
			}
			if err := refuseCycle(now, r, wanted); err != nil {
				return err
			}
		}
		return e.appendOrNote(w, to, event)
	})
	if err != nil && outcome.Commit != "" {
		return nil, fmt.Errorf("commit %.7s was made, but the task is unchanged: %w; finish with: stateport set %s --status done --evidence %.7[1]s", outcome.Commit, err, subject.ID)
	}
	return outcome, err
}

func (e *Engine) retire(ctx context.Context, to destination, history *timeline.History, state *timeline.State, subject *timeline.Event, v Values) (*Outcome, error) {
	event := &timeline.Event{
		Type: timeline.Update, Claim: e.claim(), UID: floorAfter(history, subject),
		Update: &timeline.Revision{Target: subject.UID, Changed: []string{}},
	}
	if !reflect.DeepEqual(v, Values{Confirm: true}) {
		status, _ := ParseStatus(valueOf(v.Status)) // refused below, in better words
		if !status.Ended() || !reflect.DeepEqual(v, Values{Status: v.Status, Reason: v.Reason}) {
			return nil, BadValuef(`%s is not a record, so it can only be retired, with --status done or dropped; to reword a mark: stateport mark "new text" --supersedes %[1]s`, subject.ID)
		}
		if state.RetiredBy(subject) != nil {
			return &Outcome{Subject: subject}, nil
		}
		event.Update, event.Fields = (&timeline.Record{Event: subject}).Revise(timeline.Fields{Status: status, Reason: valueOf(v.Reason)})
	}
	// The subject's text is left out, because an update is shared and a check from a transcript is not.
	event.Text = summary(subject, event)
	event.Snapshot = e.snapshot(ctx, to.code)
	return &Outcome{Subject: subject, Event: event}, e.recordOrNote(ctx, to, event)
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

// floorAfter returns the UID that a new event must exceed to come after this one, whatever the clocks said.
func floorAfter(history *timeline.History, event *timeline.Event) (floor string) {
	for _, earlier := range history.Events() {
		if floor = max(floor, earlier.UID); earlier == event {
			break
		}
	}
	return floor
}
