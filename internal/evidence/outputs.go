package evidence

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/timeline"
)

// maxCreated bounds the list of a command's outputs. TreeAfter covers them all regardless.
const maxCreated = 200

// sourceExtensions are those of files that people and agents write, and checks do not.
const sourceExtensions = `.go .py .js .jsx .mjs .cjs .ts .tsx .vue .svelte .rs .java .kt .scala .cs .fs .rb .php .swift .dart
	.c .h .cc .cpp .hpp .m .zig .ex .exs .erl .hs .ml .lua .pl .sh .sql .proto .toml .yaml .yml`

// isSource reports whether a file that appeared during a run is more likely someone else's work than the run's.
func isSource(name string) bool {
	return slices.Contains(strings.Fields(sourceExtensions), path.Ext(name))
}

// NoteAftermath records how a run that has just ended left the working copy: the untracked files that it made,
// and the state of what no tree shows. The run must have a snapshot. earlierRuns returns the files that earlier
// runs of the same check made, and amongEdits says that other commands of its line may have edited files.
func (c *Code) NoteAftermath(ctx context.Context, run *timeline.Event, amongEdits bool, earlierRuns func() []string) error {
	command, before := run.Command, run.Snapshot.Tree
	after, err := c.Save(ctx)
	if after == nil || err != nil {
		return err
	}
	differences, err := c.Trees().Diff(ctx, before, after.Tree)
	if err != nil {
		return err
	}
	untracked := map[string]bool{}
	for _, change := range after.Status.Changes {
		untracked[change.Path] = change.Untracked()
	}
	var earlier []string
	if slices.ContainsFunc(after.Status.Changes, git.Change.Untracked) || len(differences) > 0 {
		earlier = earlierRuns()
	}
	created := slices.DeleteFunc(slices.Clone(earlier), func(name string) bool { return !untracked[name] })
	onlyOutputs := len(differences) > 0
	for _, d := range differences {
		switch known := slices.Contains(earlier, d.Path); {
		case d.Status == 'A' && untracked[d.Path] && !isSource(d.Path):
			if !known {
				created = append(created, d.Path)
			}
		case !known || d.Status != 'D' && !untracked[d.Path]:
			onlyOutputs = false
		}
	}
	command.Created = created[:min(len(created), maxCreated)]
	if onlyOutputs {
		command.TreeAfter = after.Tree
	}
	if command.Outcome == timeline.OutcomePassed && (onlyOutputs || len(differences) == 0 || len(run.Files) > 0) && len(created) <= maxCreated {
		command.OnDisk = onDisk(ctx, after, run)
	}
	// Files have the system's time, which need not be that of the request's clock.
	command.Ignored = noteIgnored(c.repo.Root, after.Status.Ignored, time.Now().Add(command.Started.Sub(c.store.Now())), amongEdits)
	return nil
}
