package undo

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// mostNamed is how many files an event's text names.
const mostNamed = 10

// note is kept with a change in the journal. If a kill comes before the change's event is recorded, the next run makes it from this.
type note struct {
	Result
	// Event is what the request named.
	Event string `json:"event,omitempty"`
	// PortID is the port that the last of the turns is in, and Undoes as in the event.
	PortID string   `json:"port_id,omitempty"`
	Undoes []string `json:"undoes,omitempty"`
	// Lacking is the other machine's code, which the worktree no longer has once a pull is undone.
	Lacking *workcopy.LeftCode `json:"lacking,omitempty"`
}

func noteOf(c *workcopy.Change) (n note) {
	_ = json.Unmarshal(c.Note, &n) // the journal has read it as JSON
	return n
}

// noteTurns lists the events that no longer stand. An edit of a file that was left still does.
func (n *note) noteTurns(turns []*turn) {
	for _, t := range turns {
		n.Turns, n.PortID = append(n.Turns, Turn{ID: t.first().ID, Request: t.request()}), t.last().PortID
		for _, e := range t.events {
			stands := slices.ContainsFunc(n.Left, func(left Left) bool { return slices.Contains(e.Files, left.Path) })
			if !stands || e == t.first() {
				n.Undoes = append(n.Undoes, e.UID)
			}
		}
	}
}

// apply finishes the change only once it is recorded, so that after a kill the next run knows what is left to do.
func (u *undoer) apply(ctx context.Context, p *plan) (err error) {
	kept := p.note
	kept.Turns = slices.Clone(kept.Turns)
	for i := range kept.Turns {
		kept.Turns[i].Request = ""
	}
	if p.Note, err = json.Marshal(kept); err != nil {
		return err
	}
	if err := p.Apply(ctx, nil); err != nil {
		return err
	}
	if err := u.record(ctx, p.Change, p.note); err != nil {
		return errors.Join(errors.New("the files were changed, but that was not recorded; run it again"), err)
	}
	return p.Finish()
}

// finishLate finishes a change whose files were all in place when it was interrupted.
func (u *undoer) finishLate(ctx context.Context, c *workcopy.Change) (note, error) {
	n := noteOf(c)
	event, err := u.eventOf(c)
	if event == nil && err == nil {
		err = u.record(ctx, c, n)
	}
	if err != nil {
		return n, err
	}
	return n, c.Finish()
}

func sourceOf(c *workcopy.Change) string { return "undo:" + c.ID }

// eventOf returns the event that records a change, or nil.
func (u *undoer) eventOf(c *workcopy.Change) (*timeline.Event, error) {
	history, err := u.e.Read(engine.Scope{})
	if err != nil {
		return nil, err
	}
	for _, e := range slices.Backward(history.Events()) {
		if e.Type == timeline.Undo && e.Source == sourceOf(c) {
			return e, nil
		}
	}
	return nil, nil
}

// record adds the change's event to the turns' port. If that has ended, it goes to the caller's port or the notes port.
func (u *undoer) record(ctx context.Context, c *workcopy.Change, n note) error {
	if n.Subject == Pull {
		if err := workcopy.NoteLeft(u.e.Store, u.e.Worktree, n.Lacking); err != nil {
			return err
		}
	}
	paths := slices.DeleteFunc(workcopy.Strings(c.Paths()), func(path string) bool { return !utf8.ValidString(path) })
	event := &timeline.Event{
		Type: timeline.Undo, Text: n.sentence(paths), Claim: timeline.Confirmed, Source: sourceOf(c),
		Files: paths[:min(len(paths), engine.MaxFiles)], Undoes: n.Undoes, Snapshot: u.e.Snapshot(ctx, u.e.Code),
	}
	if n.Undoes != nil {
		event.UID = slices.Max(n.Undoes) // it must sort after them, whatever the clock says
	}
	if n.PortID != "" {
		events := []*timeline.Event{event}
		if u.e.Write(ctx, events, func(w *port.Writer) error { return w.Append(n.PortID, port.Addition{Events: events}) }) == nil {
			return nil
		}
	}
	return u.e.RecordOrNote(ctx, engine.Destination{}, event, nil)
}

// sentence quotes no prompt, which may later be forgotten.
func (n *note) sentence(paths []string) string {
	what := "the last pull"
	if n.Subject == Turns {
		what = prose.Count(len(n.Turns), "turn")
	}
	text := "The changes of " + what + " were undone"
	if n.Redo {
		text = "The changes of " + what + ", which had been undone, are back"
	}
	if len(paths) > 0 {
		text += ": " + prose.List(paths, mostNamed)
	}
	var left []string
	for _, file := range n.Left {
		left = append(left, file.Path)
	}
	if left != nil {
		text += ". Left as they were: " + prose.List(left, mostNamed)
	}
	return text + "."
}
