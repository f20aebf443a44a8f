package capture

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/cache/memo"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// commandStart is how things stood before an agent's command ran.
type commandStart struct {
	At time.Time `json:"at"`
	// Dir is where the line started; a host may report the folder that it ended in.
	Dir      string             `json:"dir"`
	Snapshot *timeline.Snapshot `json:"snapshot"`
}

// maxRunTime is how long a commandStart waits for the end of its command.
const maxRunTime = 24 * time.Hour

func (r *recorder) commandStarts() memo.Shelf[commandStart] {
	return memo.Shelf[commandStart]{Store: r.Store, Area: port.Running, Name: "checks"}
}

// startKey names a run of a command, by the host's id for the call or else by its conversation.
// One line may check several worktrees, and each has its own start.
func (r *recorder) startKey(host, id, line string) string {
	return fingerprint(host, id, line, r.Worktree)
}

func (c *Conversation) ownStartKey() string {
	return c.startKey(c.host.Name(), cmp.Or(c.event.Key, c.event.Session), c.event.Command.Line)
}

// BeforeChecks takes the snapshot that the checks of the coming command will be recorded against.
func (c *Conversation) BeforeChecks(ctx context.Context, checks []shell.Check) (err error) {
	for _, place := range c.checkPlaces(checks, c.event.Command.Dir) {
		err = errors.Join(err, place.beforeChecks(ctx, checks))
	}
	return err
}

// checkPlaces returns the conversation's own worktree, and each other that a check is aimed at.
func (c *Conversation) checkPlaces(checks []shell.Check, from string) []place {
	folders := []string{c.Store.Root()}
	for _, check := range checks {
		folders = append(folders, check.Folder(from, userHome()))
	}
	return c.places(slices.Compact(folders))
}

func (c *Conversation) beforeChecks(ctx context.Context, checks []shell.Check) error {
	shelf := c.commandStarts()
	shelf.Remove(c.ownStartKey()) // an earlier run's must not outlive a failure here
	shelf.Expire(c.Now().Add(-maxRunTime))
	var files []string
	for _, check := range checks {
		files = append(files, c.scope(check, c.event.Command.Dir)...)
	}
	start := commandStart{At: c.Now().Truncate(time.Millisecond), Dir: c.event.Command.Dir, Snapshot: c.Snapshot(ctx, c.Code, files...)}
	return shelf.Save(c.ownStartKey(), start)
}

// AfterChecks records the checks of the line that has just run, and returns their events.
func (c *Conversation) AfterChecks(ctx context.Context, line shell.Line) (all []*timeline.Event, err error) {
	start, _ := c.commandStarts().Load(c.ownStartKey())
	for _, place := range c.checkPlaces(line.Checks, cmp.Or(start.Dir, c.event.Command.Dir)) {
		events, failure := place.afterChecks(ctx, line)
		all, err = append(all, events...), errors.Join(err, failure)
	}
	return all, err
}

func (c *Conversation) afterChecks(ctx context.Context, line shell.Line) ([]*timeline.Event, error) {
	start, _ := c.commandStarts().Load(c.ownStartKey())
	command := c.event.Command
	command.Dir = cmp.Or(start.Dir, command.Dir)
	if command.Exit == nil && c.event.Key != "" {
		if told, ok := agent.Finished(c.host, c.event.Transcript, c.event.Key); ok {
			command.Exit, command.Dir = told.Exit, cmp.Or(told.Dir, command.Dir)
			command.Output = cmp.Or(command.Output, told.Output)
		}
	}
	if command.Exit != nil { // else the transcript may yet have the result, which needs the start
		c.commandStarts().Remove(c.ownStartKey())
	}
	unchanged := sync.OnceValue(func() bool {
		now := c.Snapshot(ctx, c.Code)
		return now != nil && start.Snapshot != nil && now.Tree == start.Snapshot.Tree
	})
	var events []*timeline.Event
	for _, result := range c.convert.judge(line, command) {
		found := result.Check
		if !c.hasFolder(result.Command.Dir) || found.ViaRun && c.recordedByRun(found, start) {
			continue
		}
		check := engine.Check{Command: result.Command, Files: c.scope(found, command.Dir), AmongEdits: line.MayEdit}
		check.Command.Output, check.Command.Started = command.Output, start.At
		if !start.At.IsZero() && command.Exit != nil && len(line.Checks) == 1 {
			check.Command.DurationMS = c.Now().Sub(start.At).Milliseconds()
		}
		// A formatter that ran first and changed nothing has left the code as the snapshot has it.
		if !found.Inexact && !found.EditsAfter && (!found.EditsBefore || unchanged()) {
			check.Before = start.Snapshot
		}
		event := c.CheckEvent(ctx, check)
		if err := c.Prepare(event); err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	if events == nil {
		return nil, nil
	}
	return events, c.record(ctx, settled, events)
}

func (c *Conversation) hasFolder(dir string) bool {
	_, err := os.Stat(filepath.Join(c.Store.Root(), dir))
	return err == nil
}

// scope returns the paths given to stateport run with --file.
func (c *Conversation) scope(check shell.Check, from string) (files []string) {
	for _, path := range check.Files {
		if file, inside := c.convert.path(agent.Resolve(check.Folder(from, userHome()), path)); inside {
			files = append(files, file)
		}
	}
	return files
}

// recordedByRun reports whether stateport run could write. What it said may
// have been thrown away, so that counts only when the command's start is unknown.
func (c *Conversation) recordedByRun(check shell.Check, before commandStart) bool {
	history, err := c.history()
	if err != nil || before.At.IsZero() {
		return !strings.Contains(c.event.Command.Output, "nothing was recorded")
	}
	line := c.Redact(check.Command)
	return strings.Contains(c.event.Command.Output, "stateport: recorded evt-") ||
		slices.ContainsFunc(history.Events(), func(event *timeline.Event) bool {
			return event.Command != nil && event.Command.Line == line && event.Claim == timeline.Confirmed && !event.CreatedAt.Before(before.At)
		})
}
