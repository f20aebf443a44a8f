package capture

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/git"
	"github.com/stateport/stateport/internal/memo"
	"github.com/stateport/stateport/timeline"
)

// commandStart is how things stood before an agent's command ran.
type commandStart struct {
	At time.Time `json:"at"`
	// Dir is where the line started; a host may report the folder that it ended in.
	Dir      string             `json:"dir"`
	Snapshot *timeline.Snapshot `json:"snapshot"`
}

func (c *Conversation) commandStarts() (shelf memo.Shelf[commandStart], key string) {
	key = fingerprint(c.host.Name(), c.event.Session, c.event.Key, c.event.Command.Line)
	return memo.Shelf[commandStart]{Store: c.Store(), Name: "checks"}, key
}

// BeforeChecks takes the snapshot that the checks of the coming command will be recorded against.
func (c *Conversation) BeforeChecks(ctx context.Context, checks []shell.Check) error {
	shelf, key := c.commandStarts()
	shelf.Remove(key) // an earlier run's must not outlive a failure here
	shelf.Expire(c.Now().Add(-24 * time.Hour))
	var files []string
	for _, check := range checks {
		files = append(files, c.scope(check, c.event.Command.Dir)...)
	}
	snapshot := c.Snapshot(ctx, files...)
	return shelf.Save(key, commandStart{At: c.Now().Truncate(time.Millisecond), Dir: c.event.Command.Dir, Snapshot: snapshot})
}

// AfterChecks records the checks of the command that has just run, and returns their events.
func (c *Conversation) AfterChecks(ctx context.Context, checks []shell.Check) ([]*timeline.Event, error) {
	shelf, key := c.commandStarts()
	before, _ := shelf.Load(key)
	shelf.Remove(key)
	command := c.event.Command
	command.Dir = cmp.Or(before.Dir, command.Dir)
	if command.Exit == nil && c.event.Key != "" {
		if told, ok := agent.Finished(c.host, c.event.Transcript, c.event.Key); ok {
			command.Exit, command.Dir = told.Exit, cmp.Or(told.Dir, command.Dir)
		}
	}
	var events []*timeline.Event
	for _, found := range checks {
		dir, here := c.folder(found, command.Dir)
		if !here || found.ViaRun && c.recordedByRun(found, before) {
			continue
		}
		check := engine.Check{Command: judged(found, command.Exit), Files: c.scope(found, command.Dir)}
		check.Command.Dir, check.Command.Output = dir, command.Output
		if !before.At.IsZero() && command.Exit != nil && len(checks) == 1 {
			check.Command.DurationMS = c.Now().Sub(before.At).Milliseconds()
		}
		if !found.CodeUnknown {
			check.Before = before.Snapshot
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
	return events, c.record(ctx, settled, unread, events)
}

// folder returns where a check ran, and false if that is not this worktree's code.
func (c *Conversation) folder(check shell.Check, from string) (string, bool) {
	dir, inside := c.convert.folder(check.Folder(from, userHome()))
	path := filepath.Join(c.Store().Root(), dir)
	if _, err := os.Stat(path); err != nil || !inside {
		return "", false
	}
	repo, own := git.Discover(path), c.Repo()
	return dir, repo == nil || own == nil || repo.Root == own.Root || repo.CommonDir != own.CommonDir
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
	history, err := c.History()
	if err != nil || before.At.IsZero() {
		return !strings.Contains(c.event.Command.Output, "nothing was recorded")
	}
	line := c.Redact(check.Command)
	return strings.Contains(c.event.Command.Output, "stateport: recorded evt-") ||
		slices.ContainsFunc(history.Events(), func(event *timeline.Event) bool {
			return event.Command != nil && event.Command.Line == line && event.Claim == timeline.Confirmed && !event.CreatedAt.Before(before.At)
		})
}
