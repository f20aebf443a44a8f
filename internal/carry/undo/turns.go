package undo

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// turn is what one conversation did in this worktree from one request to the next.
type turn struct {
	conversation string
	// events is never empty.
	events []*timeline.Event
	// start is the event that has the snapshot from before the turn. It is nil if no snapshot was taken then.
	start *timeline.Event
	// undone says that it has been taken back already.
	undone bool
}

func (t *turn) first() *timeline.Event { return t.events[0] }
func (t *turn) last() *timeline.Event  { return t.events[len(t.events)-1] }
func (t *turn) began() time.Time       { return t.first().CreatedAt }

// ended is the time of its last event. One from a transcript may follow later ones from a hook.
func (t *turn) ended() time.Time {
	return slices.MaxFunc(t.events, func(a, b *timeline.Event) int { return a.CreatedAt.Compare(b.CreatedAt) }).CreatedAt
}

func (t *turn) lastEdited() time.Time {
	return cmp.Or(t.lastOf(isEdit), t.first()).CreatedAt
}

// lastOf returns its last event of some kind, or nil.
func (t *turn) lastOf(wanted func(*timeline.Event) bool) *timeline.Event {
	for _, e := range slices.Backward(t.events) {
		if wanted(e) {
			return e
		}
	}
	return nil
}

// edited returns the files that it was seen to edit between two times.
func (t *turn) edited(from, to time.Time) map[workcopy.Name]bool {
	paths := map[workcopy.Name]bool{}
	for _, e := range t.events {
		if isEdit(e) && !e.CreatedAt.Before(from) && !e.CreatedAt.After(to) {
			for _, path := range e.Files {
				paths[workcopy.Name(path)] = true
			}
		}
	}
	return paths
}

func (t *turn) request() string {
	if first := t.first(); first.Type == timeline.Prompt {
		return prose.Clip(prose.Opening(first.Text), 80)
	}
	return ""
}

func (t *turn) name() string {
	if request := t.request(); request != "" {
		return fmt.Sprintf("%s (%q)", t.first().ID, request)
	}
	return t.first().ID
}

func isEdit(e *timeline.Event) bool      { return e.Type == timeline.Edit }
func isCommand(e *timeline.Event) bool   { return e.Command != nil }
func isStep(e *timeline.Event) bool      { return isEdit(e) || isCommand(e) }
func isEnding(e *timeline.Event) bool    { return e.Type == timeline.Reply || e.Type == timeline.Stopped }
func hasSnapshot(e *timeline.Event) bool { return e.Snapshot != nil && e.Snapshot.Tree != "" }

// worktreeTurns is the turns of one worktree, in the order in which they began.
type worktreeTurns struct {
	*undoer
	history *timeline.History
	turns   []*turn
	// snapshots holds the events that have a snapshot of the worktree.
	snapshots []*timeline.Event
	sessions  map[string]timeline.Session
}

// readTurns returns every turn since a time. Earlier ones may be missing or incomplete.
func (u *undoer) readTurns(since time.Time) (*worktreeTurns, error) {
	isHere := func(p *timeline.Port) bool { return !p.Shared && !p.Notes && p.Worktree == u.e.Worktree }
	history, err := u.e.Read(engine.Scope{Each: func(p *timeline.Port) timeline.Parts {
		return timeline.WholeIf(isHere(p) && !p.Last().CreatedAt.Before(since))
	}})
	if err != nil {
		return nil, err
	}
	w := &worktreeTurns{undoer: u, history: history, sessions: map[string]timeline.Session{}}
	for _, p := range history.Ports() {
		for _, session := range p.Sessions {
			if isHere(p) && session.Revision >= w.sessions[session.ID].Revision {
				w.sessions[session.ID] = session
			}
		}
	}
	current := map[string]*turn{}
	for _, e := range history.Events() {
		p := history.Port(e.PortID)
		notedHere := e.Type == timeline.Undo && p.Notes && hasSnapshot(e) && e.Snapshot.Branch == u.e.Branch()
		if !isHere(p) && !notedHere {
			continue
		}
		if e.Conversation != "" && (e.Type.IsSpeech() || e.Type == timeline.Notice || e.Type == timeline.Stopped || isStep(e)) {
			conversation := cmp.Or(w.sessions[e.Conversation].StartedBy, e.Conversation)
			if t := current[conversation]; t == nil || conversation == e.Conversation && beginsTurn(t, e) {
				current[conversation] = w.begin(conversation, e)
			}
			current[conversation].events = append(current[conversation].events, e)
		}
		if hasSnapshot(e) {
			w.snapshots = append(w.snapshots, e)
		}
	}
	undos := slices.DeleteFunc(slices.Clone(w.snapshots), func(e *timeline.Event) bool {
		return e.Type != timeline.Undo || history.UndoneBy(e) != nil || w.isRedo(e)
	})
	for _, t := range w.turns {
		w.applyUndos(t, undos)
	}
	return w, nil
}

func beginsTurn(current *turn, e *timeline.Event) bool {
	return e.Type == timeline.Prompt && e.Via == "" || e.Type == timeline.Notice && hasSnapshot(e) && current.lastOf(isEnding) != nil
}

// begin opens a turn. A conversation that was launched on some work has no prompt, and began when its port did.
func (w *worktreeTurns) begin(conversation string, first *timeline.Event) *turn {
	t := &turn{conversation: conversation}
	switch opening := w.history.Port(first.PortID).Events[0]; {
	case first.Type == timeline.Prompt || first.Type == timeline.Notice:
		if hasSnapshot(first) {
			t.start = first
		}
	case hasSnapshot(opening) && len(w.snapshots) > 0 && w.snapshots[len(w.snapshots)-1] == opening:
		t.start = opening
	}
	w.turns = append(w.turns, t)
	return t
}

// applyUndos marks a turn that was taken back. If an undo came in the middle of a turn,
// as when the agent itself ran it, only the rest of the turn counts.
func (w *worktreeTurns) applyUndos(t *turn, undos []*timeline.Event) {
	t.undone = w.history.UndoneBy(t.first()) != nil
	ending := t.lastOf(isEnding)
	for _, undo := range undos {
		if !undo.After(t.first()) || ending != nil && !ending.CreatedAt.After(undo.CreatedAt) {
			continue
		}
		later := slices.DeleteFunc(slices.Clone(t.events), func(e *timeline.Event) bool { return !e.CreatedAt.After(undo.CreatedAt) })
		if !t.undone {
			t.start = undo
		} else if len(later) > 0 {
			t.events, t.start, t.undone = later, undo, w.history.UndoneBy(later[0]) != nil
		}
	}
}

func (w *worktreeTurns) isRedo(undo *timeline.Event) bool {
	return slices.ContainsFunc(undo.Undoes, func(uid string) bool {
		target := w.history.Event(uid)
		return target != nil && target.Type == timeline.Undo
	})
}
