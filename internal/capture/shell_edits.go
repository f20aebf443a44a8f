package capture

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/timeline"
)

// EditInShell records an edit of the files that the line which has just run wrote to.
// Like any edit, it counts against earlier passes even if git ignores the files.
func (c *Conversation) EditInShell(ctx context.Context, writes []shell.Write) (err error) {
	start, _ := c.commandStarts().Load(c.ownStartKey()) // only a line with checks has one
	for _, place := range c.places(existingFiles(writes, cmp.Or(start.Dir, c.event.Command.Dir))) {
		events := place.witness(agent.Fact{Kind: agent.Edited, Files: place.paths})
		if events[0].Files == nil {
			continue
		}
		// No transcript has this event. With its own text it cannot be mistaken for an edit that one has.
		events[0].Text += " in the shell"
		events[0].Claim = timeline.Confirmed
		if !start.At.IsZero() {
			events[0].CreatedAt = start.At // so that it does not count against the line's own checks
		}
		err = errors.Join(err, place.record(ctx, settled, events))
	}
	return err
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
