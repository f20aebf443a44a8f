package evidence

import (
	"context"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/evidence/snapshot"
	"github.com/stateport/stateport/timeline"
)

// Comparison asks what a run of a check shows about the code in a tree, which may be "".
type Comparison struct {
	Run  *timeline.Event
	Tree string
}

// JudgeAll is [Version.Judge] for many moments, with one git process.
func (c *Code) JudgeAll(ctx context.Context, comparisons []Comparison) []capsule.Check {
	var steps []snapshot.Step
	for _, comparison := range comparisons {
		for _, tree := range treesOfRun(comparison.Run) {
			steps = append(steps, snapshot.Step{From: tree, To: comparison.Tree})
		}
	}
	diffs := c.Trees().DiffAll(ctx, steps)
	checks := make([]capsule.Check, len(comparisons))
	for i, comparison := range comparisons {
		version := c.At(nil) // it has no trees to read, so it starts no git of its own
		version.tree = comparison.Tree
		for _, tree := range treesOfRun(comparison.Run) {
			if differences, ok := diffs[snapshot.Step{From: tree, To: comparison.Tree}]; ok {
				version.diffs[tree] = differences
			}
		}
		checks[i] = version.Judge(ctx, nil, comparison.Run)
	}
	return checks
}

func treesOfRun(e *timeline.Event) []string {
	if e.Command == nil || e.Snapshot == nil {
		return nil
	}
	return []string{e.Snapshot.Tree, e.Command.TreeAfter}
}
