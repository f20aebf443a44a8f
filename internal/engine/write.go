package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

const (
	// MaxText is the most bytes that one text may have.
	MaxText = 64 << 10
	// MaxFiles is the most paths that one event may name.
	MaxFiles = 1000
)

// Write makes the events fit to store and calls change with the store's lock held.
func (e *Engine) Write(ctx context.Context, events []*timeline.Event, change func(*port.Writer) error) error {
	if _, err := e.settings(); err != nil {
		return err
	}
	for _, event := range events {
		if err := e.Prepare(event); err != nil {
			return err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, cmp.Or(e.opts.LockWait, 10*time.Second))
	defer cancel()
	e.kept = nil // change must see the store as it is once the lock is held
	err := e.Store.Write(waiting, change)
	e.kept, e.keptBranches = nil, nil
	if err == nil {
		e.upkeepIfDue(ctx)
	}
	if e.Author != "" && isReadOnly(err) {
		return fault.New(fault.ReadOnlyForAgent, "%w", err)
	}
	return err
}

func isReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// Prepare dates an event, checks its size and redacts it. Write does so too, but this lets a
// caller find out that an event would be refused before taking a snapshot or making a commit.
func (e *Engine) Prepare(event *timeline.Event) error {
	if _, err := e.settings(); err != nil {
		return err
	}
	if event.CreatedAt.IsZero() {
		event.CreatedAt = e.Now()
	}
	event.Author = cmp.Or(event.Author, e.Author)
	if event.Author == e.Author {
		event.Conversation = cmp.Or(event.Conversation, e.Conversation)
	}
	for _, text := range event.Texts() {
		if len(*text) > MaxText {
			return fault.New(fault.TextTooLong, "a text of %d bytes is over the limit of 64 KiB, and nothing was recorded", len(*text))
		}
		*text = e.Redact(strings.ToValidUTF8(*text, "\ufffd"))
	}
	if c := event.Command; c != nil && c.Args != nil && shell.Quote(c.Args) != c.Line {
		c.Args = nil // the line was redacted, so they hold the secret
	}
	return nil
}

// Snapshot stores a worktree's code as it is now, with the ids of the given paths. It only
// warns of a failure, since an event without the code is better than none.
func (e *Engine) Snapshot(ctx context.Context, code *evidence.Code, paths ...string) *timeline.Snapshot {
	snapshot, err := code.Snapshot(ctx, paths...)
	if err != nil && !isReadOnly(err) {
		e.Warn("no snapshot of the code was taken: %v", err)
	}
	return snapshot
}

// text refuses a blank text, and gives the rest one kind of line break and no space at the ends.
func text(what, given string) (string, error) {
	clean := Tidy(given)
	if clean == "" {
		return "", fmt.Errorf("%s is empty", what)
	}
	return clean, nil
}

// Tidy gives a text one kind of line break and no space at its ends.
func Tidy(given string) string { return strings.TrimSpace(strings.ReplaceAll(given, "\r\n", "\n")) }
