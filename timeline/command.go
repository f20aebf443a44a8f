package timeline

import (
	"path"
	"slices"
	"strings"
	"time"
)

// Outcome is how a command ended.
type Outcome string

// An outcome is unknown when the command never finished, ran no tests, or had
// its status hidden and printed no verdict.
const (
	OutcomePassed  Outcome = "passed"
	OutcomeFailed  Outcome = "failed"
	OutcomeUnknown Outcome = "unknown"
)

// Command is one run of a command. The event's snapshot was taken before it ran.
type Command struct {
	Line     string  `json:"line"`
	Outcome  Outcome `json:"outcome"`
	ExitCode *int    `json:"exit_code"`
	// Args is set when the command was run directly and not by a shell.
	Args []string `json:"args,omitempty"`
	// Dir is the folder it ran in; empty is the root.
	Dir        string `json:"dir,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
	// Output is the end of what it printed.
	Output string `json:"output,omitempty"`
	// Check makes an event of type Ran count as a check, as Verified and Failed do anyway.
	Check bool `json:"check,omitempty"`
	// Created lists untracked files that are the command's own output. TreeAfter
	// is the tree that the run left, if it changed those and nothing else.
	Created   []string `json:"created,omitempty"`
	TreeAfter string   `json:"tree_after,omitempty"`
	// OnDisk is a digest of the sizes and modes that the run left the files with, and Ignored
	// describes the paths that git ignores. They show changes that no tree does.
	OnDisk  string        `json:"on_disk,omitempty"`
	Ignored []IgnoredPath `json:"ignored,omitempty"`

	// Started is when the snapshot was taken. An edit after that is not in the run.
	Started time.Time `json:"started,omitzero"`
	// Unfinished says that it was not seen to end: it was killed, or went on in the background.
	Unfinished bool `json:"unfinished,omitempty"`
	// Refused says that the user kept it from running, or from running to its end.
	Refused bool `json:"refused,omitempty"`
	// FromOutput says that the outcome was read from what the command printed, not from its status.
	FromOutput bool `json:"from_output,omitempty"`
	// Failures names the tests that failed, the first few with the first line of their failure.
	Failures []string `json:"failures,omitempty"`
	// NoTests says that the outcome is unknown because no test ran.
	NoTests bool `json:"no_tests,omitempty"`
	// LineFailed says that the shell line around the check failed, and nothing shows which part of it did.
	LineFailed bool `json:"line_failed,omitempty"`
	// Inexact says that the shell line chose the folder, arguments or environment in a
	// way that Line and Dir do not show. Such a run is never fresh, and is not run again.
	Inexact bool `json:"inexact,omitempty"`
	// Within is that shell line, where LineFailed or Inexact is set or the line uses git stash.
	Within string `json:"within,omitempty"`
	// Variant tells apart commands that redaction gave the same Line.
	Variant string `json:"variant,omitempty"`
	// Coverage is what a check tests, as far as its arguments show.
	Coverage *Coverage `json:"coverage,omitempty"`
}

// IgnoredPath is a file or folder that git ignores, as a run left it.
type IgnoredPath struct {
	Path string `json:"path"`
	// Stamp is a digest of sizes and times, never of content.
	Stamp string `json:"stamp"`
	// Written says that it changed during the run.
	Written bool `json:"written,omitempty"`
}

// Failing reports whether the run failed, or was part of a line that did.
func (c *Command) Failing() bool { return c.Outcome == OutcomeFailed || c.LineFailed }

// Covers reports whether this run tested all that the other did, in the same way.
func (c *Command) Covers(other *Command) bool {
	a, b := c.Coverage, other.Coverage
	return !c.Inexact && a.includes(b) && a.Root == b.Root && a.Settings == b.Settings
}

// Coverage is the part of a project that one run of a runner tests.
type Coverage struct {
	// Runner is the command without its options, such as "go test" or "make lint".
	Runner string `json:"runner"`
	// Root is the folder whose configuration the runner reads; empty is the project's root.
	Root string `json:"root,omitempty"`
	// Paths are what it was pointed at. One that ends in "..." includes all that is below it.
	Paths []string `json:"paths"`
	// Filter holds the options that choose among the tests in those paths.
	Filter string `json:"filter,omitempty"`
	// Settings holds the other options and variables that may change the result.
	Settings string `json:"settings,omitempty"`
}

// includes reports whether a run with this coverage runs every test of the other,
// whatever their settings and roots. It is false if either is nil.
func (c *Coverage) includes(other *Coverage) bool {
	if c == nil || other == nil || c.Runner != other.Runner || c.Filter != "" && c.Filter != other.Filter {
		return false
	}
	return !slices.ContainsFunc(other.Paths, func(path string) bool { return !c.includesPath(path) })
}

func (c *Coverage) includesPath(name string) bool {
	return slices.ContainsFunc(c.Paths, func(own string) bool {
		if path.Base(own) != "..." {
			return own == name
		}
		return strings.HasPrefix(name+"/", strings.TrimSuffix(own, "..."))
	})
}
