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

// Checks judges the state's checks, oldest first. It leaves out those whose files have been removed,
// since nobody can run them again. A pass stays for a day, as its going stale is news.
func (v *Version) Checks(ctx context.Context, state *timeline.State, now time.Time) []capsule.Check {
	checks := []capsule.Check{}
	for _, run := range state.Checks {
		check := v.Judge(ctx, state, run)
		isNews := check.State == capsule.Stale && now.Sub(run.CreatedAt) < 24*time.Hour
		if check.State == capsule.Fresh || isNews || !v.lostItsFiles(ctx, state, run) {
			checks = append(checks, check)
		}
	}
	return checks
}

// lostItsFiles reports whether all that a check was aimed at was once here and is gone.
func (v *Version) lostItsFiles(ctx context.Context, state *timeline.State, run *timeline.Event) bool {
	if v.frozen || v.tree == "" || run.Command == nil {
		return false
	}
	isThere := func(name string) bool {
		_, err := os.Lstat(filepath.Join(v.repo.Root, name))
		return err == nil
	}
	targets := targetsOf(run)
	if dir := run.Command.Dir; dir != "" && !isThere(dir) {
		targets = []string{dir}
	}
	if len(targets) == 0 || slices.ContainsFunc(targets, isThere) {
		return false
	}
	// A file that never was there may be one that is yet to be written.
	var then map[string]string
	if run.Snapshot != nil {
		then, _ = v.blobs(ctx, run.Snapshot.Tree, targets) // the snapshot may have expired
	}
	return slices.ContainsFunc(targets, func(target string) bool {
		return then[target] != "" || slices.ContainsFunc(state.PortOf(run).Events, func(e *timeline.Event) bool {
			return e.Type == timeline.Edit && slices.ContainsFunc(e.Files, func(file string) bool { return snapshot.Within(file, target) })
		})
	})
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
