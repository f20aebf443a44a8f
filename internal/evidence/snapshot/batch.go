package snapshot

import (
	"context"
	"strings"
)

// maxBatchOutput bounds what is read from one git process that compares many trees.
const maxBatchOutput = 8 << 20

// Step leads from one tree to another.
type Step struct{ From, To string }

// heading is the line that asks git for a step, and that begins git's answer.
func (s Step) heading() string { return s.From + " " + s.To + "\n" }

// compareAll runs diff-tree once for all the steps. Git passes over a step whose trees are gone.
func (t *Trees) compareAll(ctx context.Context, steps []Step, args ...string) (output string, asked map[string]Step, whole bool) {
	asked = map[string]Step{}
	var input strings.Builder
	for _, step := range steps {
		if _, again := asked[step.heading()]; !again && step.From != "" && step.To != "" && step.From != step.To {
			asked[step.heading()] = step
			input.WriteString(step.heading())
		}
	}
	if t == nil || len(asked) == 0 {
		return "", nil, true
	}
	// Git calls a file past the threshold binary, and does not spend time on its lines.
	command := []string{"-c", "core.bigFileThreshold=512k", "diff-tree", "--stdin", "-r", "--no-renames", "--ignore-submodules=none"}
	output, whole = t.git.With("GIT_LITERAL_PATHSPECS=0").FeedUpTo(ctx, maxBatchOutput, input.String(), append(command, args...)...)
	return output, asked, whole
}

// DiffAll is Diff for many steps. One whose trees are gone, or that is past the bound, is left out.
func (t *Trees) DiffAll(ctx context.Context, steps []Step) map[Step][]Difference {
	output, asked, whole := t.compareAll(ctx, steps, "-z", "--name-status")
	diffs := map[Step][]Difference{}
	var current Step
	for output != "" {
		if len(output) > 1 && output[1] == 0 {
			path, rest, _ := strings.Cut(output[2:], "\x00")
			diffs[current], output = append(diffs[current], Difference{Status: output[0], Path: path}), rest
			continue
		}
		heading, rest, _ := strings.Cut(output, "\n")
		if step, ok := asked[heading+"\n"]; ok {
			current, diffs[step] = step, nil
		}
		output = rest
	}
	if !whole {
		delete(diffs, current)
	}
	return diffs
}
