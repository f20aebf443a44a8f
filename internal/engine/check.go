package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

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
}

// checkPaths is Paths, with what each symbolic link leads to, since a command reads that.
func (e *Engine) checkPaths(given []string) ([]string, error) {
	paths, err := e.Paths(given)
	for _, path := range paths {
		target, _ := filepath.EvalSymlinks(filepath.Join(e.store.Root(), path)) // a missing path is reported after the run
		if inside, err := e.Paths([]string{target}); err == nil && !slices.Contains(paths, inside[0]) {
			paths = append(paths, inside[0])
		}
	}
	return paths, err
}

// RecordCheck records a run that Stateport saw, in the active port.
func (e *Engine) RecordCheck(ctx context.Context, check Check) (*timeline.Event, error) {
	to, err := e.destination()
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
	switch command.Outcome {
	case timeline.OutcomePassed:
		event.Type = timeline.Verified
	case timeline.OutcomeFailed:
		event.Type = timeline.Failed
	default:
		event.Type, command.Check = timeline.Ran, true
	}
	command.Output = usefulTail(e.Redact(WithoutColour(command.Output)))
	if before := check.Before; before != nil && before.Tree != "" {
		if err := e.Code().Outputs(ctx, command, before.Tree, func() []string { return e.earlierOutputs(command) }); err != nil {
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

// earlierOutputs returns the files that the last run of a command is known to have made.
func (e *Engine) earlierOutputs(command *timeline.Command) []string {
	history, err := e.History()
	if err != nil {
		return nil
	}
	for _, event := range slices.Backward(history.Events()) {
		if c := event.Command; c != nil && event.Claim == timeline.Confirmed && event.Snapshot != nil && c.Line == command.Line && c.Dir == command.Dir {
			return c.Created
		}
	}
	return nil
}

// usefulTail keeps the end of a command's output, as a terminal would have shown it.
func usefulTail(output string) string {
	const mostLines, mostBytes = 40, 4 << 10
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \t\r\n")
		if line = line[strings.LastIndexByte(line, '\r')+1:]; line != "" {
			lines = append(lines, line)
		}
	}
	tail := strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	return strings.ToValidUTF8(tail[max(0, len(tail)-mostBytes):], "")
}

// WithoutColour drops the escape sequences that set colours and move the cursor.
func WithoutColour(output string) string {
	parts := strings.Split(output, "\x1b[")
	for i, part := range parts[1:] {
		parts[i+1] = part[strings.IndexFunc(part, func(r rune) bool { return '@' <= r && r <= '~' })+1:]
	}
	return strings.Join(parts, "")
}
