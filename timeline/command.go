package timeline

// Outcome is how a command ended.
type Outcome string

// An outcome is unknown when the command never finished or a pipe hid its status.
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
}
