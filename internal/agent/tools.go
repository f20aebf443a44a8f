package agent

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/timeline"
)

const (
	// OutputSize is about the most of a command's output that a hook reads a verdict from.
	OutputSize = 128 << 10
	// Omitted stands for output that was not kept, since no output at all is how some checks pass.
	Omitted = "…"
	// maxDetached is how many commands in the background are waited for.
	maxDetached = 16
)

// Finish notes how a command in a transcript ended. It keeps the output only
// if there is a use for it: the command failed, is a check, or opens a pull request.
func (c *Command) Finish(exit *int, output string) {
	c.FinishLazily(exit, func() string { return output })
}

// FinishLazily is Finish for an output that is still to be decoded.
func (c *Command) FinishLazily(exit *int, output func() string) {
	c.Exit = exit
	if exit != nil && *exit != 0 || timeline.OpensPullRequest(c.Line) || shell.Recognise(c.Line, nil).Checks != nil {
		c.Output += output()
	}
}

// Detach adds a command that goes on in the background. If it is a check, its result is awaited under the host's id for the task.
func (b *Builder) Detach(task string, fact Fact) {
	if shell.Recognise(fact.Command.Line, nil).Checks != nil {
		b.Detached = slices.DeleteFunc(b.Detached, func(c Call) bool { return c.Fact.Key == fact.Key }) // a host may write it twice
		b.Detached = append(b.Detached[max(0, len(b.Detached)+1-maxDetached):], Call{ID: task, Fact: fact})
		fact.Key += "/unfinished"
	}
	b.Add(fact)
}

// FinishDetached adds the result of a check that was detached, known by the id of its
// task or of its call. It does not count as the agent going on with its turn.
func (b *Builder) FinishDetached(task, call string, result Command) {
	at := slices.IndexFunc(b.Detached, func(c Call) bool { return task != "" && c.ID == task || c.Fact.Key == call })
	if at < 0 {
		return
	}
	fact := b.Detached[at].Fact
	b.Detached = slices.Delete(b.Detached, at, at+1)
	if result.Exit != nil {
		fact.Command.Exit, fact.Command.Output, fact.Command.OutputFile = result.Exit, Abridged(result.Output), result.OutputFile
		fact.At = b.Session.Updated
		b.add(fact)
	}
}

// PatchedFiles returns the files that a patch in the form of OpenAI's apply_patch tool names.
func PatchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		for _, label := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if file, ok := strings.CutPrefix(line, label); ok {
				files = append(files, strings.Clone(strings.TrimSpace(file))) // not to keep the whole patch in memory
			}
		}
	}
	return files
}

// File returns the list of that one file, which is empty if the path is.
func File(path string) []string {
	if path == "" {
		return nil
	}
	return []string{path}
}

// Describe names a tool call in a few words: by its command line, or by the tool and its files.
func (f Fact) Describe() string {
	if f.Kind == Edited {
		return "Edit " + strings.Join(f.Files, ", ")
	}
	return f.Command.Line
}
