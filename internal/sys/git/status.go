package git

import (
	"context"
	"strings"
)

// Status is how a worktree differs from its HEAD.
type Status struct {
	// Head is empty before the first commit, and Branch when HEAD is detached.
	Head, Branch string
	Changes      []Change
	// Ignored lists the paths that match a rule for ignoring. A folder ends in a slash, and stands for all that is in it.
	Ignored []string
}

// Change is one uncommitted path.
type Change struct {
	// Path ends in a slash for an untracked repository inside this one.
	Path string
	// Staged and Unstaged are git's status letters, '.' for no change and '?' for an untracked path.
	Staged, Unstaged byte
	// Entry is the mode and object id that the index has for a tracked path without a conflict.
	Entry string
	// Mode is the one that git would give such a path as it is on the disk.
	Mode string
	// DirtySubmodule marks a submodule that has uncommitted changes of its own.
	DirtySubmodule bool
}

// Untracked reports whether git does not know the path.
func (c Change) Untracked() bool { return c.Staged == '?' }

// Paths returns the set of the uncommitted paths.
func (s Status) Paths() map[string]bool {
	paths := make(map[string]bool, len(s.Changes))
	for _, change := range s.Changes {
		paths[change.Path] = true
	}
	return paths
}

// Only returns the pathspecs that narrow a status to those paths. A command line
// has its limit, so for very many it returns none, and the status is the whole one.
func Only(paths []string) []string {
	const mostPaths = 200
	if len(paths) > mostPaths {
		return nil
	}
	return pathspecs(":(literal)", paths)
}

// Except returns the pathspecs that keep git from looking at those paths.
func Except(paths []string) []string { return pathspecs(":(exclude,literal)", paths) }

func pathspecs(magic string, paths []string) (specs []string) {
	for _, path := range paths {
		specs = append(specs, magic+path)
	}
	return specs
}

// Status reads the worktree's status, which [Only] or [Except] may narrow.
func (r *Repo) Status(ctx context.Context, pathspecs ...string) (Status, error) {
	args := append([]string{
		"-c", "status.showUntrackedFiles=normal", // for the submodules, whose own setting could hide a new file
		"-c", "core.fsmonitor=false", "status", "--porcelain=v2", "-z", "--branch",
		"--no-ahead-behind", "--untracked-files=all", "--no-renames", "--ignore-submodules=none", "--ignored=matching", "--",
	}, pathspecs...)
	out, err := r.With("GIT_LITERAL_PATHSPECS=0").Output(ctx, args...)
	var status Status
	for _, entry := range Split(out) {
		if head, ok := strings.CutPrefix(entry, "# branch.oid "); ok && head != "(initial)" {
			status.Head = head
		} else if branch, ok := strings.CutPrefix(entry, "# branch.head "); ok && branch != "(detached)" {
			status.Branch = branch
		} else if path, ok := strings.CutPrefix(entry, "? "); ok {
			status.Changes = append(status.Changes, Change{Path: path, Staged: '?', Unstaged: '?'})
		} else if path, ok := strings.CutPrefix(entry, "! "); ok {
			status.Ignored = append(status.Ignored, path)
		} else if entry[0] == '1' {
			fields := strings.SplitN(entry, " ", 9)
			change := trackedChange(fields)
			change.Entry, change.Mode = fields[4]+" "+fields[7], fields[5]
			status.Changes = append(status.Changes, change)
		} else if entry[0] == 'u' {
			status.Changes = append(status.Changes, trackedChange(strings.SplitN(entry, " ", 11)))
		}
	}
	return status, err
}

func trackedChange(fields []string) Change {
	letters, submodule := fields[1], fields[2]
	return Change{Path: fields[len(fields)-1], Staged: letters[0], Unstaged: letters[1], DirtySubmodule: submodule[2:] != ".."}
}
