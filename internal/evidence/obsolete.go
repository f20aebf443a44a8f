package evidence

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/timeline"
)

// Checks judges the state's checks, oldest first, and leaves out those that are obsolete.
func (v *Version) Checks(ctx context.Context, state *timeline.State, now time.Time) []capsule.Check {
	checks := []capsule.Check{}
	for _, run := range state.Checks {
		if !v.IsObsolete(ctx, state, run, now) {
			checks = append(checks, v.Judge(ctx, state, run))
		}
	}
	return checks
}

// IsObsolete reports whether a check's files have been removed, so that nobody
// can run it again. A pass stays for a day, as its going stale is news.
func (v *Version) IsObsolete(ctx context.Context, state *timeline.State, run *timeline.Event, now time.Time) bool {
	if !v.lostItsFiles(ctx, state, run) {
		return false
	}
	judged := v.Judge(ctx, state, run).State
	return judged != capsule.Fresh && (judged != capsule.Stale || now.Sub(run.CreatedAt) >= 24*time.Hour)
}

// lostItsFiles reports whether all that a check was aimed at was once here and is gone.
func (v *Version) lostItsFiles(ctx context.Context, state *timeline.State, run *timeline.Event) bool {
	if v.frozen || v.tree == "" || run.Command == nil {
		return false
	}
	isThere := func(name string) bool {
		_, err := os.Lstat(filepath.Join(v.code.repo.Root, name))
		return err == nil
	}
	targets := targetsOf(run)
	if dir := run.Command.Dir; dir != "" && !isThere(dir) {
		targets = []string{dir}
	}
	if len(targets) == 0 || slices.ContainsFunc(targets, isThere) || v.keptElsewhere(ctx, state, run, targets) {
		return false
	}
	// A file that never was there may be one that is yet to be written.
	var then map[string]string
	if run.Snapshot != nil {
		var err error
		if then, err = v.blobs(ctx, run.Snapshot.Tree, targets); err != nil {
			return false // its code may never have been in this repository
		}
	}
	return slices.ContainsFunc(targets, func(target string) bool {
		return then[target] != "" || slices.ContainsFunc(state.PortOf(run).Events, func(e *timeline.Event) bool {
			return e.Type == timeline.Edit && slices.ContainsFunc(e.Files, func(file string) bool { return snapshot.Within(file, target) })
		})
	})
}

// keptElsewhere reports whether a check's files may be missing only because this is not where it ran:
// the last snapshot of its work cannot be read here, or is of another branch or worktree and still has them.
func (v *Version) keptElsewhere(ctx context.Context, state *timeline.State, run *timeline.Event, targets []string) bool {
	p := state.PortOf(run)
	branch := p.Branch
	if run.Snapshot != nil {
		branch = run.Snapshot.Branch
	}
	elsewhere := !v.ranHere(state, run) || branch != v.status.Branch
	for _, e := range slices.Backward(p.Events) {
		if e.Snapshot != nil && e.Snapshot.Branch == branch {
			last, err := v.blobs(ctx, e.Snapshot.Tree, targets)
			return err != nil || elsewhere && slices.ContainsFunc(targets, func(target string) bool { return last[target] != "" })
		}
	}
	return elsewhere
}

// targetsOf returns the paths that a check was given: with --file, as a runner's operands, or as source files among its words.
func targetsOf(run *timeline.Event) (targets []string) {
	command := run.Command
	if len(run.Files) > 0 {
		return run.Files
	}
	if command.Coverage != nil {
		for _, name := range command.Coverage.Paths {
			parts := strings.Split(strings.TrimSuffix(name, "..."), "/")
			if file := slices.IndexFunc(parts, isSource); file >= 0 { // the rest names a test in it
				parts = parts[:file+1]
			}
			if name = path.Join(parts...); filepath.IsLocal(name) && name != "." && name != command.Dir {
				targets = append(targets, name)
			}
		}
	}
	if targets != nil {
		return targets
	}
	for word := range strings.FieldsSeq(command.Line) {
		word = strings.Trim(word, `"'`)
		if name := path.Join(command.Dir, word); isSource(name) && !path.IsAbs(word) && filepath.IsLocal(name) {
			targets = append(targets, name)
		}
	}
	return targets
}
