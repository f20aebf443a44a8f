package capture

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/timeline"
)

// EditInShell records an edit of the files that the line which has just run has changed: those that
// differ from the snapshot before it, and those that it plainly wrote to, which git may ignore.
func (c *Conversation) EditInShell(ctx context.Context, line shell.Line) (err error) {
	start, _ := c.commandStarts().Load(c.ownStartKey())
	if line.Checks == nil { // or else they need it
		c.commandStarts().Remove(c.ownStartKey())
	}
	if slices.ContainsFunc(line.Checks, func(check shell.Check) bool { return !check.EditsBefore && !check.EditsAfter }) {
		start.Snapshot = nil // what differs is the check's own output
	}
	paths := existingFiles(line.Writes, cmp.Or(start.Dir, c.event.Command.Dir))
	if start.Snapshot != nil {
		paths = append(paths, c.Code.ChangedDeepDown(ctx, line.Text, start.Dir, start.At)...)
	}
	if paths == nil && start.Snapshot == nil {
		return nil
	}
	now := c.Snapshot(ctx, c.Code)
	for _, place := range c.places(append(paths, c.changedFiles(ctx, start.Snapshot, now)...)) {
		events := place.witness(agent.Fact{Kind: agent.Edited, Files: place.paths})
		edit := events[0]
		if edit.Files == nil {
			continue
		}
		// No transcript has this event. With its own text it cannot be mistaken for an edit that one has.
		edit.Text += " in the shell"
		edit.Claim, edit.Snapshot = timeline.Confirmed, now
		if place.Conversation != c {
			edit.Snapshot = place.Snapshot(ctx, place.Code)
		}
		if !start.At.IsZero() && line.Checks != nil {
			edit.CreatedAt = start.At // so that it does not count against the line's own checks
		}
		err = errors.Join(err, place.record(ctx, settled, events))
	}
	return err
}

// changedFiles returns the paths that differ between two snapshots, but for those that came with another commit, as in a pull.
func (c *Conversation) changedFiles(ctx context.Context, before, after *timeline.Snapshot) (paths []string) {
	if before == nil || after == nil || before.Tree == "" || after.Tree == "" || before.Tree == after.Tree {
		return nil
	}
	trees := c.Code.Trees()
	differences, _ := trees.Diff(ctx, before.Tree, after.Tree) // without them, the next snapshot shows the change
	uncommitted := map[string]bool{}
	if before.Head != after.Head {
		since, _ := trees.Diff(ctx, after.Head, after.Tree)
		for _, d := range since {
			uncommitted[d.Path] = true
		}
	}
	for _, d := range differences {
		if len(paths) < engine.MaxFiles && (before.Head == after.Head || uncommitted[d.Path]) {
			paths = append(paths, filepath.Join(c.Store.Root(), d.Path))
		}
	}
	return paths
}

// existingFiles returns the paths of the writes that name a file. Some hosts report
// the folder that a line ended in, so each is also tried without the line's cd.
func existingFiles(writes []shell.Write, cwd string) (paths []string) {
	for _, write := range writes {
		for _, candidate := range []shell.Write{write, {Name: write.Name}} {
			path := candidate.Path(cwd, userHome())
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}
