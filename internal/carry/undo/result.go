package undo

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/text/textdiff"
)

// Subject says what was taken back, or with a redo given back.
type Subject string

// Interrupted stands for a pull, an undo or a redo that had been killed part-way.
const (
	Turns       Subject = "turn"
	Pull        Subject = "pull"
	Interrupted Subject = "interrupted"
)

// Result says what an undo or a redo did.
type Result struct {
	Subject Subject `json:"subject"`
	Redo    bool    `json:"redo"`
	// Turns is oldest first.
	Turns []Turn `json:"turns"`
	// Restored and Removed list the files that were changed, and Left those that could not be.
	Restored []string `json:"restored"`
	Removed  []string `json:"removed"`
	Left     []Left   `json:"left"`
	// Committed says that a turn moved HEAD, which stays where it is.
	Committed bool `json:"committed"`
	// SwitchedTo is the branch that is now checked out, if the pull had switched.
	// FormerCommit is where the branch was before the pull, if that moved it.
	SwitchedTo   string `json:"switched_to,omitempty"`
	FormerCommit string `json:"former_commit,omitempty"`
	// Diff is set by a dry run.
	Diff string `json:"diff,omitempty"`
}

// Turn names a turn by the event that began it.
type Turn struct {
	ID string `json:"id"`
	// Request is not kept in the journal, since it may be forgotten.
	Request string `json:"request,omitempty"`
}

// Left is a file that stays as it is.
type Left struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Copy, if set, is a file with the content that it would have been given.
	Copy string `json:"copy,omitempty"`
}

// The reasons for leaving a file.
const (
	changedSince   = "it has been changed since"
	writtenLater   = "it was written after the turn's last sign of life"
	editedByBoth   = "another conversation edited it too"
	editedByOthers = "another conversation changed it during the turn"
	notSeen        = "it changed during the turn, but not by the agent's edits or commands, as far as was seen"
	removedIgnored = "it was given to rm or mv, and git ignores it, so no snapshot has it"
	ignored        = "git ignores it, so no snapshot has it"
	wasIgnored     = "git ignored it before the turn, so no snapshot has it"
	olderThanTurn  = "it is older than the turn, and no snapshot from before that has it"
	fingerprinted  = "it is too large for a snapshot, which has only its fingerprint"
	otherBranch    = "what it held before the turn belongs to another branch"
	pruned         = "its earlier content is no longer stored"
	submodule      = "it is another repository"
	blocked        = "another file is in its way"
)

// ChangedNothing reports whether all that was to be taken back had to be left.
func (r *Result) ChangedNothing() bool {
	return len(r.Restored) == 0 && len(r.Removed) == 0 && r.SwitchedTo == "" && len(r.Left) > 0
}

// describe fills in the result's files, and if asked its diff.
func (p *plan) describe(root string, withDiff bool) error {
	swaps := slices.SortedFunc(slices.Values(p.Files), func(a, b workcopy.Swap) int { return strings.Compare(string(a.After.Path), string(b.After.Path)) })
	var diff strings.Builder
	for _, swap := range swaps {
		if swap.After.Exists() {
			p.Restored = append(p.Restored, string(swap.After.Path))
		} else {
			p.Removed = append(p.Removed, string(swap.After.Path))
		}
		if !withDiff {
			continue
		}
		now, err := workcopy.ReadContent(root, swap.Before.Path)
		if err != nil {
			return err
		}
		next, err := p.NewContent(swap)
		if err != nil {
			return err
		}
		diff.WriteString(diffOf(swap, now, next))
	}
	p.Diff = diff.String()
	return nil
}

// diffOf writes one file's change as git would.
func diffOf(swap workcopy.Swap, before, after []byte) string {
	from, to := "a/"+string(swap.Before.Path), "b/"+string(swap.After.Path)
	heading := "diff --git " + from + " " + to + "\n"
	switch was, is := swap.Before.Mode(), swap.After.Mode(); {
	case !swap.Before.Exists():
		heading, from = heading+"new file mode "+is+"\n", "/dev/null"
	case !swap.After.Exists():
		heading, to = heading+"deleted file mode "+was+"\n", "/dev/null"
	case was != is:
		heading += "old mode " + was + "\nnew mode " + is + "\n"
	}
	if !bytes.Equal(before, after) && (isBinary(before) || isBinary(after)) {
		return heading + fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	}
	return heading + textdiff.Unified(from, to, string(before), string(after))
}

func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }
