package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/verdict"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Check is a command that has run, to be recorded as evidence.
type Check struct {
	Command timeline.Command
	// Files are the only paths that it depends on; with none it depends on everything.
	Files []string
	// Before is the code as it was before the command ran. With none, a pass is unknown.
	Before *timeline.Snapshot
	// AmongEdits says that other commands of its line may have changed files meanwhile.
	AmongEdits bool
}

// checkPaths is Paths, with what each symbolic link leads to, since a command reads that.
func (e *Engine) checkPaths(given []string) ([]string, error) {
	paths, err := e.Paths(given)
	for _, path := range paths {
		target, _ := filepath.EvalSymlinks(filepath.Join(e.Store.Root(), path)) // a missing path is reported after the run
		if inside, err := e.Paths([]string{target}); err == nil && !slices.Contains(paths, inside[0]) {
			paths = append(paths, inside[0])
		}
	}
	return paths, err
}

// recordCheck records a run that Stateport saw, in the active port.
func (e *Engine) recordCheck(ctx context.Context, check Check) (*timeline.Event, error) {
	to, err := e.destination(ctx, true)
	if err != nil {
		return nil, err
	}
	event := e.CheckEvent(ctx, check)
	return event, e.record(ctx, to, port.Addition{Events: []*timeline.Event{event}})
}

// CheckEvent is called as soon as the command has ended, since it looks for the files that it made.
func (e *Engine) CheckEvent(ctx context.Context, check Check) *timeline.Event {
	command := &check.Command
	event := &timeline.Event{
		Text: command.Line, Claim: timeline.Confirmed, Files: check.Files,
		Command: command, Snapshot: check.Before,
	}
	event.Type = CheckType(command.Outcome)
	command.Check = event.Type == timeline.Ran
	command.Output = usefulTail(e.Redact(verdict.Plain(command.Output)))
	if before := check.Before; before != nil && before.Tree != "" {
		if err := e.Code.NoteAftermath(ctx, event, check.AmongEdits, func() []string { return e.earlierOutputs(command) }); err != nil {
			e.Warn("the files that the command made were not noted: %v", err)
		}
		for _, path := range check.Files {
			if before.Blobs[path] == "" {
				e.Warn("%s does not exist or is ignored by git, so this check can never be fresh", path)
			}
		}
	}
	return event
}

// CheckType returns the type of the event for a run that Stateport saw.
func CheckType(outcome timeline.Outcome) timeline.Type {
	switch outcome {
	case timeline.OutcomePassed:
		return timeline.Verified
	case timeline.OutcomeFailed:
		return timeline.Failed
	}
	return timeline.Ran
}

// earlierOutputs returns the files that the last recent run of a command is known to have made.
func (e *Engine) earlierOutputs(command *timeline.Command) []string {
	state, err := e.Fold(Place{}, Scope{})
	if err != nil {
		return nil
	}
	for _, event := range slices.Backward(state.History().Events()) {
		if state.ChecksAfter != nil && state.ChecksAfter.After(event) {
			break
		}
		if c := event.Command; c != nil && event.Claim == timeline.Confirmed && event.Snapshot != nil && c.Line == command.Line && c.Dir == command.Dir {
			return c.Created
		}
	}
	return nil
}

// usefulTail keeps the end of a command's output, without blank lines.
func usefulTail(output string) string {
	const mostLines, mostBytes = 40, 4 << 10
	lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
	tail := strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	return strings.ToValidUTF8(tail[max(0, len(tail)-mostBytes):], "")
}
