package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/prose"
	"github.com/stateport/stateport/timeline"
)

const otherEvidence = `name a check, a commit or a file with --evidence, or say why there is none with --no-evidence "reason"`

// LatestRun returns the latest run of a check, however its line was quoted, or nil.
func LatestRun(state *timeline.State, line string) *timeline.Event {
	typed, run := state.Check(line), state.Check(shell.Runnable(line))
	if run == nil || typed != nil && typed.After(run) {
		return typed
	}
	return run
}

// prove gives a task that is being finished its evidence, or refuses. was is nil for a new task.
func (e *Engine) prove(ctx context.Context, history *timeline.History, state *timeline.State, code *evidence.Code, was *timeline.Record, t timeline.Type, f *timeline.Fields, v Values) (err error) {
	offered := v.Evidence != nil || v.NoEvidence != nil
	switch {
	case t != timeline.Task:
	case f.Status != timeline.Done && (offered || v.Commit):
		return BadValuef("--evidence, --no-evidence and --commit go with --status done")
	case f.Status != timeline.Done:
	case v.Evidence != nil && v.NoEvidence != nil:
		return BadValuef("give --evidence or --no-evidence, not both")
	case offered && valueOf(v.Evidence)+valueOf(v.NoEvidence) == "":
		return BadValuef("the evidence or the reason is empty; %s", otherEvidence)
	case v.NoEvidence != nil:
		f.Evidence, f.NoEvidence = "", valueOf(v.NoEvidence)
	case v.Evidence != nil:
		f.NoEvidence = ""
		f.Evidence, err = e.namedEvidence(ctx, history, state, code, valueOf(v.Evidence))
	case was != nil && was.Status == timeline.Done:
	case f.Check != "":
		f.Evidence, err = e.freshCheck(ctx, history, state, code, f.Check, LatestRun(state, f.Check))
	case !v.Commit: // which will be the evidence
		return errors.New("a task is done only with evidence, and this one has no check; " + otherEvidence)
	}
	return err
}

// namedEvidence returns what a name stands for, as the Evidence field has it.
func (e *Engine) namedEvidence(ctx context.Context, history *timeline.History, state *timeline.State, code *evidence.Code, name string) (string, error) {
	if event, err := e.Event(history, name); err == nil {
		if event.Command == nil || !event.IsCheck() {
			return "", fmt.Errorf("%s is not a check that was seen to run, so it is no evidence; %s", event.ID, otherEvidence)
		}
		name = event.Command.Line
		return e.freshCheck(ctx, history, state, code, name, LatestRun(state, name))
	}
	if run := LatestRun(state, name); run != nil {
		return e.freshCheck(ctx, history, state, code, name, run)
	}
	if paths, err := e.Paths([]string{name}); err == nil && !isBookkeeping(paths[0]) {
		if info, err := os.Stat(filepath.Join(e.store.Root(), paths[0])); err == nil && !info.IsDir() {
			return "file " + paths[0], nil
		}
	}
	if e.repo != nil {
		if hash, err := e.repo.Output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}"); err == nil && !strings.HasPrefix(hash, "^") {
			return commitEvidence(hash), nil
		}
	}
	return "", fmt.Errorf(`%.80q is not a check that has run, a commit, or a file in the project; if there is no evidence, say why with --no-evidence "reason"`, name)
}

// isBookkeeping reports whether a path is git's or the store's. Those are there whatever was done.
func isBookkeeping(path string) bool {
	top, _, _ := strings.Cut(strings.ToLower(path), "/")
	return top == ".git" || top == ".stateport"
}

func commitEvidence(hash string) string { return fmt.Sprintf("commit %.12s", hash) }

func (e *Engine) freshCheck(ctx context.Context, history *timeline.History, state *timeline.State, code *evidence.Code, line string, run *timeline.Event) (string, error) {
	problem := "has not been run"
	if run != nil {
		look, _ := code.Look(ctx) // without the code the check is unknown
		defer look.Close()
		switch check := look.Judge(ctx, state, run); check.State {
		case capsule.Fresh:
			return "check " + run.Command.Line, nil
		case capsule.Failing:
			problem = "is failing"
		case capsule.Stale:
			problem = "is stale (changed since it passed: " + prose.List(check.ChangedFiles, 3) + ")"
			if check.FailedSince != "" {
				problem = "is stale (" + prose.Code(check.FailedSince) + " has failed since it passed)"
			}
		default:
			problem = "was not seen to pass on this code"
		}
	}
	how := "run"
	if _, err := e.activePort(history); err != nil {
		how = `open a port with stateport start "title", and run`
	}
	return "", fmt.Errorf("the task is not done, because the check %s; %s: stateport run -- %s\nOr %s", problem, how, shell.Runnable(line), otherEvidence)
}

// commitTask commits what is staged, and makes that the task's evidence if it has no other.
func (e *Engine) commitTask(ctx context.Context, id string, task *timeline.Fields) (hash string, err error) {
	if e.repo == nil {
		return "", errors.New("nothing was changed, because --commit needs a git repository")
	}
	if _, err := e.repo.Output(ctx, "diff", "--cached", "--quiet"); err == nil {
		return "", errors.New("nothing was changed, because nothing is staged; stage the task's files with git add, or leave out --commit")
	}
	title, _, _ := strings.Cut(task.Text, "\n")
	// This is the user's own commit, so it runs in their environment, with their hooks.
	commit := exec.CommandContext(ctx, "git", "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	commit.Dir, commit.Stdin = e.repo.Root, strings.NewReader(fmt.Sprintf("%s (%s)\n", prose.Clip(title, 100), id))
	if output, err := commit.CombinedOutput(); err != nil {
		return "", fmt.Errorf("nothing was changed, because git commit failed (%w):\n%s", err, Tidy(string(output)))
	}
	if hash, err = e.repo.Output(ctx, "rev-parse", "HEAD"); err == nil && task.Evidence+task.NoEvidence == "" {
		task.Evidence = commitEvidence(hash)
	}
	return hash, err
}
