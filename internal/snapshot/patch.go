package snapshot

import (
	"context"
	"strconv"
	"strings"
)

// Patch is what one step did to one file.
type Patch struct {
	Difference
	// Hunks is the unified diff from its first "@@" on. It is empty for a file
	// that is binary, large, not stored, or past the bound on git's output.
	Hunks string
}

// Patches compares the trees of each step, with two git processes in all. It
// does not open the unstored paths, and leaves out a step whose trees are gone.
func (w *Worktree) Patches(ctx context.Context, steps []Step, unstored []string) map[Step][]Patch {
	trees := w.Trees()
	args := []string{"--patch", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix", "--"}
	for _, path := range unstored {
		args = append(args, ":(exclude,literal)"+path)
	}
	listed := make(chan map[Step][]Difference)
	go func() { listed <- trees.DiffAll(ctx, steps) }()
	hunks := readPatches(trees.compareAll(ctx, steps, args...))

	patches := map[Step][]Patch{}
	for step, differences := range <-listed {
		patches[step] = make([]Patch, len(differences))
		for i, d := range differences {
			patches[step][i] = Patch{Difference: d, Hunks: hunks[fileInStep{step, d.Path}]}
		}
	}
	return patches
}

type fileInStep struct {
	Step
	path string
}

// readPatches cuts up diff-tree's output. A file's own lines cannot pass for
// headings, since each begins with a sign or a space.
func readPatches(output string, asked map[string]Step, whole bool) map[fileInStep]string {
	hunks := map[fileInStep]string{}
	var current fileInStep
	start, end := -1, 0
	for line := range strings.Lines(output) {
		step, isStep := asked[line]
		names, isFile := strings.CutPrefix(line, "diff --git ")
		if (isStep || isFile) && start >= 0 {
			hunks[current] += output[start:end] // a file that became a link has two patches
			start = -1
		}
		switch {
		case isStep:
			current = fileInStep{Step: step}
		case isFile:
			// The same name stands there twice, quoted if it is unusual.
			if current.path = names[:max(len(names)-1, 0)/2]; strings.HasPrefix(names, `"`) {
				current.path, _ = strconv.Unquote(current.path) // "" matches no file
			}
		case start < 0 && strings.HasPrefix(line, "@@"):
			start = end
		}
		end += len(line)
	}
	if start >= 0 && whole {
		hunks[current] += output[start:]
	}
	return hunks
}
