package undo

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/timeline"
)

// This file tells what a turn changed from what people and other conversations changed meanwhile.

const (
	// clockSlack is how far a file's time may be behind an event's.
	clockSlack = 25 * time.Millisecond
	// formatTime is how soon after an edit a formatter, which the host or an editor starts, has rewritten the file.
	formatTime = 5 * time.Second
)

var inBackground = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[^&|>]&(\s|\)|$)`)
})

// unwatchedRun is a command whose changes no edit event lists. It ran between the times from and to, and
// between the snapshots before and after. If it was not seen to end, to is zero and after is nil.
type unwatchedRun struct {
	from, to      time.Time
	before, after *timeline.Snapshot
}

// unwatchedRuns returns the turn's checks, and its commands that may have edited files which the hooks did not list.
// The hooks can miss the changes of a command that failed or did not end, committed files, and those past a limit.
func (w *worktreeTurns) unwatchedRuns(t *turn, c *changes) (runs []unwatchedRun) {
	hooked := t.lastOf(func(e *timeline.Event) bool { return isStep(e) && hasSnapshot(e) && e.Source == "" }) != nil
	listsAll := hooked && c.before.Head == c.after.Head && t.lastOf(func(e *timeline.Event) bool { return len(e.Files) >= engine.MaxFiles }) == nil
	previous := t.start
	run := unwatchedRun{before: c.before}
	for i, e := range t.events {
		if isCommand(e) {
			run.from, run.to, run.after = previous.CreatedAt, time.Time{}, nil
			if !e.Command.Started.IsZero() {
				run.from = e.Command.Started
			}
			ended := e.Command.ExitCode != nil && !inBackground().MatchString(e.Command.Line)
			if next := slices.IndexFunc(t.events[i+1:], hasSnapshot); ended && next >= 0 {
				run.to, run.after = t.events[i+1].CreatedAt, t.events[i+1+next].Snapshot
				if !e.Command.Started.IsZero() {
					run.to = e.CreatedAt
				}
			}
			if e.IsCheck() || w.mayEdit(e) && (!listsAll || run.after == nil || *e.Command.ExitCode != 0) {
				runs = append(runs, run)
			}
		}
		// An edit may be the work of the command that is recorded after it.
		if !isEdit(e) {
			if previous = e; hasSnapshot(e) {
				run.before = e.Snapshot
			}
		}
	}
	return runs
}

func (w *worktreeTurns) mayEdit(command *timeline.Event) bool {
	line := shell.Recognise(command.Command.Line, w.e.Config().Checks)
	return line.MayEdit || line.Writes != nil
}

// mayHaveWritten reports whether a file changed while one of the commands ran.
func (w *worktreeTurns) mayHaveWritten(ctx context.Context, t *turn, runs []unwatchedRun, name workcopy.Name, d workcopy.Difference) bool {
	// The modification time says nothing of a change of mode, or of a file that was moved, removed or written again.
	written := w.writtenAt(name)
	timed := written.After(t.start.CreatedAt) && written.Before(t.ended()) && d.Before.ID != d.After.ID
	return slices.ContainsFunc(runs, func(run unwatchedRun) bool {
		if timed && (written.Before(run.from.Add(-clockSlack)) || run.after != nil && written.After(run.to.Add(time.Millisecond))) {
			return false
		}
		return run.after == nil || d.Before.ID == d.After.ID || w.blob(ctx, run.before, name) != w.blob(ctx, run.after, name)
	})
}

// blob returns "" for a file that the snapshot lacks.
func (w *worktreeTurns) blob(ctx context.Context, in *timeline.Snapshot, name workcopy.Name) string {
	ids, _ := w.e.Code.Trees().Blobs(ctx, in.Tree, []string{string(name)}) // a snapshot that has gone lacks them all
	return ids[string(name)]
}

// excludeOthers takes out of the changes what other conversations, or people, did during the turn.
func (w *worktreeTurns) excludeOthers(ctx context.Context, t *turn, until time.Time, own map[workcopy.Name]bool, c *changes) {
	if len(c.files) == 0 {
		return
	}
	theirs, runs, seesTools := w.changedByOtherConversations(ctx, t, until, own), w.unwatchedRuns(t, c), w.seesTools(t)
	for name, difference := range c.files {
		switch {
		case theirs[name] && own[name]:
			c.leave(name, editedByBoth)
		case theirs[name]:
			c.others[name] = editedByOthers
			delete(c.files, name)
		case !seesTools || w.mayHaveWritten(ctx, t, runs, name, difference):
			// The whole change counts as the turn's.
		case own[name]:
			w.narrowToEdits(ctx, t, name, c)
		default:
			c.others[name] = notSeen
			delete(c.files, name)
		}
	}
}

// changedByOtherConversations returns the files that other conversations changed during the turn.
func (w *worktreeTurns) changedByOtherConversations(ctx context.Context, t *turn, until time.Time, own map[workcopy.Name]bool) map[workcopy.Name]bool {
	from := t.start.CreatedAt
	theirs := map[workcopy.Name]bool{}
	for _, other := range w.turns {
		if other.conversation == t.conversation || other.began().After(until) || other.ended().Before(from) || other.first().Machine != t.first().Machine {
			continue
		}
		maps.Copy(theirs, other.edited(from, until))
		// What changed while both ran commands could be either's.
		if last := other.lastOf(hasSnapshot); other.start != nil && last != nil && other.lastOf(isCommand) != nil && !other.undone {
			meanwhile, _ := w.compare(ctx, other.start.Snapshot, last.Snapshot) // then its edits are all that is known
			for name := range meanwhile {
				theirs[name] = theirs[name] || !own[name]
			}
		}
	}
	return theirs
}

// narrowToEdits leaves out of a file's change what someone wrote in it before the turn's first edit, and after its last.
func (w *worktreeTurns) narrowToEdits(ctx context.Context, t *turn, name workcopy.Name, c *changes) {
	edits := func(e *timeline.Event) bool { return isEdit(e) && slices.Contains(e.Files, string(name)) }
	whole, first, last := c.files[name], slices.IndexFunc(t.events, edits), t.lastOf(edits)
	if !hasSnapshot(t.events[first]) || !hasSnapshot(last) || !t.events[first].After(t.start) {
		return
	}
	from, before, after := c.before, whole.Before.ID, w.blob(ctx, last.Snapshot, name)
	for _, e := range slices.Backward(t.events[:first]) {
		if !hasSnapshot(e) || !e.After(t.start) {
			continue
		}
		id := w.blob(ctx, e.Snapshot, name)
		if id == whole.Before.ID {
			break
		}
		// Where tools run side by side, another's snapshot may have the edit already.
		if id != w.blob(ctx, t.events[first].Snapshot, name) {
			from, before = e.Snapshot, id
			break
		}
	}
	if before == whole.Before.ID && after == whole.After.ID {
		return
	}
	differences, _ := w.compare(ctx, from, last.Snapshot) // without them the whole change is the turn's
	if own, found := differences[name]; found {
		c.files[name] = own
		if written := w.writtenAt(name); !written.IsZero() && written.Before(t.ended()) && written.Before(last.CreatedAt.Add(formatTime)) && whole.After.ID != "" {
			c.formatted[name] = whole.After
		}
	}
}
