package evidence

import (
	"context"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/snapshot"
	"github.com/stateport/stateport/timeline"
)

// Trial asks what a run of a check shows about the code in a tree, which may be "".
type Trial struct {
	Run  *timeline.Event
	Tree string
}

// JudgeAll is [Look.Judge] for many moments, with one git process.
func (c *Code) JudgeAll(ctx context.Context, trials []Trial) []capsule.Check {
	var steps []snapshot.Step
	for _, trial := range trials {
		for _, tree := range treesOfRun(trial.Run) {
			steps = append(steps, snapshot.Step{From: tree, To: trial.Tree})
		}
	}
	diffs := c.Trees().DiffAll(ctx, steps)
	checks := make([]capsule.Check, len(trials))
	for i, trial := range trials {
		look := &Look{frozen: true, tree: trial.Tree, diffs: map[string][]snapshot.Difference{}}
		for _, tree := range treesOfRun(trial.Run) {
			if differences, ok := diffs[snapshot.Step{From: tree, To: trial.Tree}]; ok {
				look.diffs[tree] = differences
			}
		}
		checks[i] = look.Judge(ctx, nil, trial.Run)
	}
	return checks
}

func treesOfRun(e *timeline.Event) []string {
	if e.Command == nil || e.Snapshot == nil {
		return nil
	}
	return []string{e.Snapshot.Tree, e.Command.TreeAfter}
}
