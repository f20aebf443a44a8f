package evidence

import (
	"cmp"
	"context"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/timeline"
)

// retractDoubtfulPass takes back the freshness of a pass if the code has, or may have, changed in a way that no tree shows.
func (v *Version) retractDoubtfulPass(ctx context.Context, state *timeline.State, check *capsule.Check) {
	run := check.Event
	if failure := state.FailureAgainst(run); failure != nil {
		check.State, check.FailedSince = capsule.Stale, cmp.Or(failure.Command.Within, failure.Command.Line)
		return
	}
	if v.frozen {
		if v.mayHaveChangedByThen(ctx, state, run) {
			check.State, check.SameCode = capsule.Unknown, nil
		}
		return
	}
	if !v.ranHere(state, run) {
		return
	}
	if changed := v.ignoredChanged(state, run, v.status.Ignored); changed != nil {
		check.State, check.ChangedFiles, check.SameCode = capsule.Stale, changed, new(false)
	} else if differsOnDisk(ctx, v.working, run) {
		check.State, check.SameCode = capsule.Unknown, nil
	}
}

// ranHere reports whether a run saw this very working copy. Another has its own ignored files, and may have other line ends.
func (v *Version) ranHere(state *timeline.State, run *timeline.Event) bool {
	return v.code.repo != nil && run.Machine == "" && state.PortOf(run).Worktree == v.code.repo.Worktree()
}

// mayHaveChangedByThen reports whether the code may have changed between a run and the moment of a frozen
// version, whose snapshot may be older than the agent's last command. The disk cannot say when
// it changed, so what differs there now counts if a command may have been the cause.
func (v *Version) mayHaveChangedByThen(ctx context.Context, state *timeline.State, run *timeline.Event) bool {
	acted := false
	for _, action := range state.ActionsSince(run) {
		if !state.Inherits(action) || action.Type != timeline.Edit && !mayEdit(action) {
			continue
		}
		if action.Type != timeline.Edit && (state.Code == nil || action.After(state.Code) && !state.Code.Later(action)) {
			return true
		}
		acted = true
	}
	if !acted || !v.ranHere(state, run) {
		return false
	}
	now := v.code.workingCopy(ctx)
	return now == nil || v.ignoredChanged(state, run, now.Status.Ignored) != nil || now.Tree == v.tree && differsOnDisk(ctx, now, run)
}

// mayEdit reports whether an agent's command may have changed files.
func mayEdit(e *timeline.Event) bool {
	if e.IsCheck() { // one that a hook saw lacks a snapshot if the rest of its line edits
		return e.Snapshot == nil && e.Claim == timeline.Confirmed
	}
	return shell.Recognise(e.Command.Line, nil).MayEdit
}

// onDisk returns the digest of the files that a run depends on, without those that it made.
func onDisk(ctx context.Context, code *snapshot.WorkingCopy, run *timeline.Event) string {
	return code.OnDisk(ctx, func(path string) bool { return dependsOn(run, path) && !slices.Contains(run.Command.Created, path) })
}

func differsOnDisk(ctx context.Context, code *snapshot.WorkingCopy, run *timeline.Event) bool {
	return run.Command.OnDisk != "" && run.Command.OnDisk != onDisk(ctx, code, run)
}
