package capsule

import (
	"time"

	"github.com/stateport/stateport/timeline"
)

// Present is what is true of the code when a capsule is read.
type Present struct {
	Time time.Time
	// Frozen is for a capsule that will be read later: it gives absolute times
	// and says that its checks are as of Time.
	Frozen bool
	// Branch is empty on a detached HEAD, and Git false if there is no repository to ask.
	Git    bool
	Branch string
	Checks []Check
	// Threads are the other pieces of open work, most recently active first.
	Threads []Thread
	// Earlier are the threads on the same branch, unless that is a trunk, that are no longer open.
	Earlier []timeline.Thread

	// MoreMarks counts the decisions, failures and notes that stand but are not in the state. They count as left out.
	MoreMarks int

	// Commits are the newest of those made since the work stopped, and MoreCommits the rest.
	Commits     []Commit
	MoreCommits int
	// LostCommits counts those that the work stood on and that are not in HEAD's
	// history; it is negative if this clone does not have them at all.
	LostCommits int
	Uncommitted []FileChange
	// CodeLeftOn names the machine that went on with this work, if a pull has left its code there.
	CodeLeftOn string
	// Differing are the files that are not as the work left them, for no reason given above.
	Differing []string

	// Moved is keyed by the UID of each decision, failure or rule whose files have changed.
	Moved map[string]Move
	// Merged is keyed by the id of each port whose branch was merged, squashed or rebased in.
	Merged map[string]Merge
	// Unmerged holds the branches with changes that HEAD lacks. Deleted holds
	// those that had some and are gone.
	Unmerged, Deleted map[string]bool
}

// Merge says which branch took a port's work, and whether HEAD has it too.
type Merge struct {
	Into string
	Here bool
}

// CheckState says what a check shows about the present code.
type CheckState string

// When in doubt a check is never Fresh.
const (
	Fresh   CheckState = "fresh"
	Stale   CheckState = "stale"
	Failing CheckState = "failing"
	Claimed CheckState = "claimed"
	Unknown CheckState = "unknown"
)

// Check is the latest run or claim of a check, set against the present code.
type Check struct {
	// ID is the short id of the run or the claim.
	ID      string     `json:"id"`
	Command string     `json:"command"`
	State   CheckState `json:"state"`
	// ChangedFiles have changed since it ran. It is never nil.
	ChangedFiles []string `json:"changed_files"`
	// SameCode is nil if the code it ran on cannot be compared with the present.
	SameCode *bool           `json:"same_code,omitempty"`
	Event    *timeline.Event `json:"-"`
	// FailedSince is the command whose later failure makes a pass stale, though the code is the same.
	FailedSince string `json:"failed_since,omitempty"`
	// Stashed is a run of a failing check that was made while the changes were stashed, or nil.
	Stashed *timeline.Event `json:"-"`
}

// Commit is one commit, as far as a capsule tells of it.
type Commit struct {
	Hash, Subject string
	Files         []string
	// ByOther says that its author is not this user.
	ByOther bool
}

// FileChange is an uncommitted file. Kind is "new", "deleted" or empty for an edit.
type FileChange struct {
	Path, Kind string
	// AsLeft says that the file is as the work left it, and so is no change since.
	AsLeft bool
}

// Move is a change to a file that a note was about. Commit is empty if none is known to have made it.
type Move struct {
	Path, Commit string
	Uncommitted  bool
}
