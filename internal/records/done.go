package records

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// The arguments that errors about evidence name.
const (
	evidenceArg   fault.Arg = "evidence"
	noEvidenceArg fault.Arg = "no_evidence"
	commitArg     fault.Arg = "commit"
)

// LatestRun returns the latest run of a check, however its line was quoted, or nil.
func LatestRun(state *timeline.State, line string) *timeline.Event {
	typed, run := state.Check(line), state.Check(shell.Runnable(line))
	if run == nil || typed != nil && typed.After(run) {
		return typed
	}
	return run
}

// giveEvidence gives a task that is being finished its evidence, or refuses. was is nil for a new task.
func (e *editor) giveEvidence(ctx context.Context, was *timeline.Record, t timeline.Type, f *timeline.Fields, v Values) (err error) {
	offered := v.Evidence != nil || v.NoEvidence != nil
	switch {
	case t != timeline.Task:
	case f.Status != timeline.Done && (offered || v.Commit):
		return fault.Invalid(fault.Plain, "%s goes with %s done", v.finishingArg(), fault.Arg("status"))
	case f.Status != timeline.Done:
	case v.Evidence != nil && v.NoEvidence != nil:
		return fault.Invalid(fault.Plain, "give %s or %s, not both", evidenceArg, noEvidenceArg)
	case offered && valueOf(v.Evidence)+valueOf(v.NoEvidence) == "":
		return fault.Invalid(fault.EvidenceNeeded, "the evidence or the reason is empty")
	case v.NoEvidence != nil:
		f.Evidence, f.NoEvidence = "", valueOf(v.NoEvidence)
	case v.Evidence != nil:
		f.NoEvidence = ""
		f.Evidence, err = e.namedEvidence(ctx, valueOf(v.Evidence))
	case was != nil && was.Status == timeline.Done:
	case f.Check != "":
		f.Evidence, err = e.freshCheck(ctx, f.Check, LatestRun(e.state, f.Check))
	case !v.Commit: // which will be the evidence
		return fault.New(fault.EvidenceNeeded, "a task is done only with evidence, and this one has no check")
	}
	return err
}

// finishingArg returns one of the given arguments that only finishing a task takes.
func (v Values) finishingArg() fault.Arg {
	switch {
	case v.Evidence != nil:
		return evidenceArg
	case v.NoEvidence != nil:
		return noEvidenceArg
	}
	return commitArg
}

// namedEvidence returns what a name stands for, as the Evidence field has it.
func (e *editor) namedEvidence(ctx context.Context, name string) (string, error) {
	if event, err := e.Event(e.state.History(), name); err == nil {
		if event.Command == nil || !event.IsCheck() {
			return "", fault.New(fault.EvidenceNeeded, "%s is not a check that was seen to run, so it is no evidence", event.ID)
		}
		name = event.Command.Line
		return e.freshCheck(ctx, name, LatestRun(e.state, name))
	}
	if run := LatestRun(e.state, name); run != nil {
		return e.freshCheck(ctx, name, run)
	}
	if paths, err := e.Paths([]string{name}); err == nil && !isBookkeeping(paths[0]) {
		if info, err := os.Stat(filepath.Join(e.Store.Root(), paths[0])); err == nil && !info.IsDir() {
			return "file " + paths[0], nil
		}
	}
	if e.Repo != nil {
		if hash, err := e.Repo.Output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}"); err == nil && !strings.HasPrefix(hash, "^") {
			return commitEvidence(hash), nil
		}
	}
	return "", fault.New(fault.EvidenceNeeded, "%.80q is not a check that has run, a commit, or a file in the project", name)
}

// isBookkeeping reports whether a path is git's or the store's. Such a file always exists, so it proves nothing.
func isBookkeeping(path string) bool {
	top, _, _ := strings.Cut(strings.ToLower(path), "/")
	return top == ".git" || top == ".stateport"
}

func commitEvidence(hash string) string { return fmt.Sprintf("commit %.12s", hash) }

// freshCheck returns a check as evidence, or says why it is none. run is nil if it never ran.
func (e *editor) freshCheck(ctx context.Context, line string, run *timeline.Event) (string, error) {
	problem := "has not been run"
	if run != nil {
		current, _ := e.to.Code.Current(ctx) // without the code the check is unknown
		switch check := current.Judge(ctx, e.state, run); check.State {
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
	kind := fault.CheckNotFresh
	if _, err := e.PortToWrite(e.state.History()); err != nil {
		kind = fault.CheckNeedsPort
	}
	return "", fault.New(kind, "the task is not done, because the check %s", problem).About("", shell.Runnable(line))
}

// commitTask commits what is staged, and makes that the task's evidence if it has no other.
func (e *editor) commitTask(ctx context.Context, id string, task *timeline.Fields) (hash string, err error) {
	if e.Repo == nil {
		return "", fault.New(fault.Plain, "nothing was changed, because %s needs a git repository", commitArg)
	}
	if _, err := e.Repo.Output(ctx, "diff", "--cached", "--quiet"); err == nil {
		return "", fault.New(fault.Plain, "nothing was changed, because nothing is staged; stage the task's files with git add, or leave out %s", commitArg)
	}
	title, _, _ := strings.Cut(task.Text, "\n")
	// This is the user's own commit, so it runs in their environment, with their hooks.
	commit := exec.CommandContext(ctx, "git", "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	commit.Dir, commit.Stdin = e.Repo.Root, strings.NewReader(fmt.Sprintf("%s (%s)\n", prose.Clip(title, 100), id))
	if output, err := commit.CombinedOutput(); err != nil {
		return "", fmt.Errorf("nothing was changed, because git commit failed (%w):\n%s", err, engine.Tidy(string(output)))
	}
	if hash, err = e.Repo.Output(ctx, "rev-parse", "HEAD"); err == nil && task.Evidence+task.NoEvidence == "" {
		task.Evidence = commitEvidence(hash)
	}
	return hash, err
}
