package snapshot

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Patch is what one step did to one file.
type Patch struct {
	Difference
	// From is the path that a renamed file had. It has no Patch of its own.
	From string
	// Hunks is the unified diff from its first "@@" on. It is empty for a file
	// that is binary, large, not stored, or past the bound on git's output.
	Hunks string
}

// Patches compares the trees of each step, with two git processes in all. It
// does not open the unstored paths, and leaves out a step whose trees are gone.
func (w *Worktree) Patches(ctx context.Context, steps []Step, unstored []string) map[Step][]Patch {
	trees := w.Trees()
	args := []string{"--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix", "--"}
	for _, path := range unstored {
		args = append(args, ":(exclude,literal)"+path)
	}
	listed := make(chan map[Step][]Difference)
	go func() { listed <- trees.DiffAll(ctx, steps) }()
	hunks, origins := readPatches(trees.compareAll(ctx, steps, args...))

	patches := map[Step][]Patch{}
	for step, differences := range <-listed {
		files, renamed := make([]Patch, len(differences)), map[string]bool{}
		for i, d := range differences {
			file := fileInStep{step, d.Path}
			files[i] = Patch{Difference: d, From: origins[file], Hunks: hunks[file]}
			renamed[origins[file]] = true
		}
		patches[step] = slices.DeleteFunc(files, func(p Patch) bool { return renamed[p.Path] })
	}
	return patches
}

type fileInStep struct {
	Step
	path string
}

// readPatches cuts diff-tree's output into each file's hunks, and the old path of each
// renamed one. A file's own lines cannot pass for headings, since each begins with a sign or a space.
func readPatches(output string, asked map[string]Step, whole bool) (hunks, origins map[fileInStep]string) {
	hunks, origins = map[fileInStep]string{}, map[fileInStep]string{}
	var origin string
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
			current.path = unquoted(names[:max(len(names)-1, 0)/2]) // the name stands there twice, unless "rename to" follows
		case strings.HasPrefix(line, "rename from "):
			origin = unquoted(strings.TrimPrefix(line, "rename from "))
		case strings.HasPrefix(line, "rename to "):
			current.path = unquoted(strings.TrimPrefix(line, "rename to "))
			origins[current] = origin
		case start < 0 && strings.HasPrefix(line, "@@"):
			start = end
		}
		end += len(line)
	}
	if start >= 0 && whole {
		hunks[current] += output[start:]
	}
	return hunks, origins
}

// unquoted reads a path that git has quoted if it is unusual. One that cannot be read is "", which matches no file.
func unquoted(path string) string {
	path = strings.TrimSuffix(path, "\n")
	if strings.HasPrefix(path, `"`) {
		path, _ = strconv.Unquote(path)
	}
	return path
}
