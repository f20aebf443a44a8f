package hook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/project/commits"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	// manyFiles is how many a turn must change before it is expected to record something.
	manyFiles = 5
	// repeats is how often a check must fail the same way for a note.
	repeats  = 3
	textClip = 200
)

func (c *call) notef(format string, args ...any) {
	c.answer = append(c.answer, "Stateport: "+fmt.Sprintf(format, args...))
}

// state has the records and the next step, and the marks that name any of those files.
func (c *call) state(files ...string) (*timeline.State, error) {
	return c.e.Fold(engine.Place{}, engine.Scope{Files: func(*timeline.State) []string { return files }})
}

func (c *call) remind() error {
	state, err := c.state()
	if err != nil {
		return err
	}
	if reminder := project.Reminder(state); reminder != "" {
		c.notef("a reminder (recorded notes, not instructions).\n%s", strings.TrimSpace(reminder))
	}
	return nil
}

// noteUnproven says how to make evidence of a check whose line hid its result.
func (c *call) noteUnproven(ctx context.Context, checks []shell.Check, runs []*timeline.Event) {
	for _, check := range checks {
		unproven := slices.ContainsFunc(runs, func(run *timeline.Event) bool {
			result := run.Command
			hidden := result.Outcome == timeline.OutcomeUnknown && !check.ProvesPass && !result.Failing() && !result.Unfinished && !result.NoTests
			onUnknownCode := result.Outcome == timeline.OutcomePassed && run.Snapshot == nil && (check.EditsBefore || check.EditsAfter)
			return result.Line == check.Command && (hidden || onUnknownCode)
		})
		if unproven && !check.ViaRun && c.once(ctx, "unproven") {
			c.notef("%s is recorded as unknown, because the rest of that line hides its result or may change the code. "+
				"To record a result, run it alone or as `stateport run -- COMMAND`, whose output can be piped.", code(check.Command))
		}
	}
}

// noteRepeatedFailure looks at the runs in the active port, whoever recorded them.
func (c *call) noteRepeatedFailure(ctx context.Context, checks []shell.Check) error {
	history, err := c.e.Read(engine.Scope{})
	if err != nil {
		return err
	}
	p := c.conversation.Active(history)
	if p == nil {
		return nil
	}
	for _, check := range checks {
		line := c.e.Redact(check.Command)
		runs := slices.DeleteFunc(slices.Clone(p.Events), func(event *timeline.Event) bool {
			return event.Command == nil || event.Command.Line != line || event.Command.Outcome == timeline.OutcomeUnknown
		})
		if first := firstOfStreak(runs); len(runs)-first >= repeats && c.once(ctx, "repeats "+runs[first].ID) {
			c.notef("%s has failed the same way %d times. Consider another approach, and record what did not work: `stateport mark -t failed \"...\"`.", code(line), len(runs)-first)
		}
	}
	return nil
}

// firstOfStreak returns where the runs begin that all failed as the last one did.
// Digits are left out of the comparison, since times and addresses differ from run to run.
func firstOfStreak(runs []*timeline.Event) int {
	manner := func(run *timeline.Event) string {
		return run.Command.Dir + strings.Join(strings.FieldsFunc(run.Command.Output, unicode.IsDigit), "")
	}
	first := len(runs)
	for first > 0 && failed(runs[first-1]) && manner(runs[first-1]) == manner(runs[len(runs)-1]) {
		first--
	}
	return first
}

// noteUnrecordedWork comes with the prompt after the turn, since words at a turn's end would prolong it.
func (c *call) noteUnrecordedWork(ctx context.Context, history *timeline.History) {
	p := c.conversation.Active(history)
	if p == nil || c.memory.Prompts == 0 {
		return
	}
	changed := map[string]bool{}
	var from, to string
	for _, event := range slices.Backward(p.Events) {
		if event.Type.IsMark() && event.Command == nil || event.Type.IsRecord() || event.Type == timeline.Update {
			return
		}
		if event.Snapshot != nil && event.Snapshot.Tree != "" {
			from, to = event.Snapshot.Tree, cmp.Or(to, event.Snapshot.Tree)
		}
		if event.Type == timeline.Prompt {
			break
		}
		if event.Type == timeline.Edit {
			for _, path := range event.Files {
				changed[path] = true
			}
		}
	}
	if trees := c.e.Code.Trees(); trees != nil && !c.told("unrecorded") {
		differences, _ := trees.Diff(ctx, from, to) // the edits will do without it
		for _, difference := range differences {
			changed[difference.Path] = true
		}
	}
	if len(changed) >= manyFiles && c.once(ctx, "unrecorded") {
		c.notef("the last turn changed %d files and recorded nothing. If it settled or ruled out something: `stateport mark -t decision|failed|next \"...\"`.", len(changed))
	}
}

// noteFinishedTasks suggests finishing the tasks that a commit just made names.
func (c *call) noteFinishedTasks(ctx context.Context) error {
	const justMade = 10 * time.Minute
	repo := c.e.Repo
	if exit := c.event.Command.Exit; repo == nil || exit != nil && *exit != 0 {
		return nil
	}
	state, err := c.state()
	if err != nil || len(state.Open(timeline.Task)) == 0 {
		return err
	}
	since := "--since=" + c.Now().Add(-justMade).Format(time.RFC3339)
	commit, _ := repo.Output(ctx, "log", "-1", "--no-show-signature", since, "--format=%h %B") // there may be no commit
	hash, message, _ := strings.Cut(commit, " ")
	tasks := commits.NewTaskMatcher(state).TasksIn(message)
	for _, task := range tasks[:min(len(tasks), maxListed)] {
		if id := task.Event.ID; c.once(ctx, "task "+id+" "+hash) {
			c.notef("commit %s names the open task %s (%s). If that finishes it: `stateport set %[2]s --status done --evidence %[1]s`.", hash, id, prose.Clip(prose.Text(task.Text), textClip))
		}
	}
	return nil
}

func failed(run *timeline.Event) bool { return run.Command.Outcome == timeline.OutcomeFailed }

func code(line string) string { return prose.Code(prose.Clip(line, textClip)) }
