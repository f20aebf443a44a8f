package hook

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/timeline"
)

// maxWords bounds the words of a command that are tried as paths.
const maxWords = 100

func (c *call) beforeCommand(ctx context.Context) error {
	if line := c.line(); (line.Checks != nil || line.MayEdit) && !c.isEcho(ctx) {
		return c.conversation.BeforeChecks(ctx, line.Checks)
	}
	return nil
}

func (c *call) afterTool(ctx context.Context) (err error) {
	touched := c.event.Files
	switch c.event.Moment {
	case agent.AfterCommand:
		touched, err = c.namedPaths(), c.afterCommand(ctx)
	case agent.AfterEdit:
		if !c.isEcho(ctx) {
			err = c.record(ctx, c.conversation.Edit)
		}
	}
	return errors.Join(err, c.briefIfLost(ctx), c.hearNeighbours(ctx), c.noteFiles(ctx, touched))
}

func (c *call) afterCommand(ctx context.Context) error {
	line := c.line()
	if line.Commits {
		c.fail(c.noteFinishedTasks(ctx))
	}
	c.fail(c.noteBranch(ctx))
	if exit := c.event.Command.Exit; line.Checks == nil && exit != nil && *exit != 0 {
		c.recallFailure(ctx, c.event.Command.Output)
	}
	if line.Checks == nil && !line.MayEdit && line.Writes == nil || c.isEcho(ctx) {
		return nil
	}
	if line.MayEdit || line.Writes != nil {
		c.fail(c.record(ctx, func(ctx context.Context) error { return c.conversation.EditInShell(ctx, line) }))
	}
	if line.Checks == nil {
		return nil
	}
	var runs []*timeline.Event
	err := c.record(ctx, func(ctx context.Context) (err error) {
		runs, err = c.conversation.AfterChecks(ctx, line)
		return err
	})
	if err != nil {
		return err
	}
	c.noteUnproven(ctx, line.Checks, runs)
	if i := slices.IndexFunc(runs, func(run *timeline.Event) bool { return run.Command.Failing() }); i >= 0 {
		c.recallFailure(ctx, runs[i].Command.Output)
	}
	if slices.ContainsFunc(runs, failed) || slices.ContainsFunc(line.Checks, func(check shell.Check) bool { return check.ViaRun }) {
		return c.noteRepeatedFailure(ctx, line.Checks)
	}
	return nil
}

func (c *call) line() shell.Line { return shell.Recognise(c.event.Command.Line, c.e.Config().Checks) }

// namedPaths returns the words of a command as paths, since some agents read every file through the shell.
func (c *call) namedPaths() (paths []string) {
	words := strings.FieldsFunc(c.event.Command.Line, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\";|&<>()", r) })
	if slices.Contains(words, agent.Program) {
		return nil
	}
	for _, word := range words[:min(len(words), maxWords)] {
		if path := agent.Resolve(c.event.Command.Dir, word); isFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
