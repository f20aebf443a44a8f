package evidence

import (
	"context"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/timeline"
)

// Judge says what a run or a claim of a check shows about the code. The state,
// which may be nil, has the later edits and failures that can speak against a pass.
func (v *Version) Judge(ctx context.Context, state *timeline.State, e *timeline.Event) capsule.Check {
	check := capsule.Check{ID: e.ID, Command: e.Text, State: capsule.Claimed, ChangedFiles: []string{}, Event: e}
	if e.Command == nil {
		return check
	}
	check.Command = e.Command.Line
	changed, certainty := v.changedSinceRun(ctx, e)
	if state != nil && certainty == listed && len(changed) == 0 && !e.Shared {
		changed = v.editedUnseen(ctx, state, e)
	}
	check.ChangedFiles = append(check.ChangedFiles, changed...)
	if certainty != undecided {
		check.SameCode = new(certainty == listed && len(changed) == 0)
	}
	switch {
	case e.Command.Failing():
		check.State = capsule.Failing
	case e.Command.Outcome != timeline.OutcomePassed:
		check.State = capsule.Unknown
	case e.Shared:
		check.State = capsule.Claimed
	case certainty != listed || e.Claim != timeline.Confirmed || e.Command.Inexact:
		check.State, check.SameCode = capsule.Unknown, nil
	case len(changed) > 0:
		check.State = capsule.Stale
	default:
		check.State = capsule.Fresh
	}
	if check.State == capsule.Fresh && state != nil {
		v.retractDoubtfulPass(ctx, state, &check)
	} else if state != nil && !e.Shared {
		v.allowForStash(ctx, state, &check)
	}
	return check
}

// dependsOn reports whether a path is among those that a check was recorded against.
func dependsOn(run *timeline.Event, path string) bool {
	// A submodule is one path, so it also counts when the scope lies inside it.
	return len(run.Files) == 0 || slices.ContainsFunc(run.Files, func(scope string) bool { return snapshot.Overlap(path, scope) })
}

// certainty is how much a comparison of two snapshots could establish.
type certainty int

const (
	undecided certainty = iota // nothing
	unlisted                   // the code differs, but the snapshot is not here to say where
	listed                     // which files differ, if any
)

func (v *Version) changedSinceRun(ctx context.Context, e *timeline.Event) ([]string, certainty) {
	before := e.Snapshot
	if before == nil || before.Tree == "" || v.tree == "" {
		return nil, undecided
	}
	var changed []string
	if differences, ok := v.sinceRun(ctx, before.Tree, e.Command); ok {
		changed = slices.DeleteFunc(differences, func(path string) bool { return !dependsOn(e, path) })
	} else if len(e.Files) == 0 {
		return nil, unlisted
	} else if now, err := v.blobs(ctx, v.tree, e.Files); err == nil {
		changed = slices.DeleteFunc(slices.Clone(e.Files), func(path string) bool { return now[path] == before.Blobs[path] })
	} else {
		return nil, undecided
	}
	// A path that no snapshot holds, being ignored or mistyped, would never be seen to change.
	if len(changed) == 0 && slices.ContainsFunc(e.Files, func(path string) bool { return before.Blobs[path] == "" }) {
		return nil, undecided
	}
	return changed, listed
}

// sinceRun lists the files that are neither as the run found them nor as it left them.
func (v *Version) sinceRun(ctx context.Context, before string, command *timeline.Command) ([]string, bool) {
	if command.TreeAfter == v.tree {
		return nil, true
	}
	differences, ok := v.Since(ctx, before)
	fromAfter, hasAfter := v.Since(ctx, command.TreeAfter)
	differsFromAfter := map[string]bool{}
	for _, d := range fromAfter {
		differsFromAfter[d.Path] = true
	}
	var changed []string
	for _, d := range differences {
		outputRemoved := d.Status == 'D' && slices.Contains(command.Created, d.Path)
		if !outputRemoved && (!hasAfter || differsFromAfter[d.Path]) {
			changed = append(changed, d.Path)
		}
	}
	return changed, ok
}
