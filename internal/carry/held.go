package carry

import (
	"context"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/internal/sys/git"
)

// maxWatched bounds the earlier versions whose work a push looks for in stashes and on other branches.
const maxWatched = 8

// held is the version that a worktree last pushed or was given. Its methods take nil for none.
type held struct {
	version
	// Given says that it came from another machine.
	Given bool `json:"given,omitempty"`
	// Since is when the worktree came to hold it, by this machine's clock.
	Since time.Time `json:"since,omitzero"`
	// Aside are the earlier versions whose work is in a stash, on another branch or in another worktree here.
	// LeftElsewhere has the ids of those that other machines had put aside. Left covers both.
	Aside         []*held  `json:"aside,omitempty"`
	LeftElsewhere []string `json:"left_elsewhere,omitempty"`
	// Pull is the journal's id for the last pull, and Former what was held before that.
	Pull   string `json:"pull,omitempty"`
	Former *held  `json:"former,omitempty"`
}

// heldIn returns what a worktree holds. A pull that was undone, or never finished, gave it nothing.
func (s *state) heldIn(worktree string, journal *workcopy.Journal) *held {
	h := s.Held[worktree]
	for h != nil && h.Pull != "" && journal.TakenBack(h.Pull) != nil {
		h = h.Former
	}
	return h
}

// undonePull returns a worktree's last pull if that was undone and v was made from the code that it brought, or else nil.
func (s *state) undonePull(worktree string, journal *workcopy.Journal, v *version) *workcopy.Change {
	if h := s.Held[worktree]; h.ledTo(v) && h.Given && h.Pull != "" && !slices.Contains(v.Left, h.ID) {
		return journal.TakenBack(h.Pull)
	}
	return nil
}

// includes reports whether what is held is that version, or was made from it.
func (h *held) includes(v *version) bool { return h != nil && h.version.includes(v) }

// ledTo reports whether that version is what is held, or was made from it.
func (h *held) ledTo(v *version) bool { return h != nil && v.includes(&h.version) }

// lacking describes a payload's code as left on its machine.
func (h *held) lacking(from *payload) *workcopy.LeftCode {
	left := &workcopy.LeftCode{Machine: from.Machine}
	if h.ledTo(from.Work) {
		left.Since = h.At
	}
	return left
}

// afterPull returns what is held once a pull has restored v. code is what the worktree then has.
func (h *held) afterPull(v *version, code *workcopy.Code, pull string) *held {
	next := &held{version: *v, Given: true, Since: time.Now(), LeftElsewhere: v.Left, Pull: pull}
	next.Code = code
	if h != nil {
		next.Former = new(*h)
		next.Former.Former = nil
	}
	return next
}

// afterPush returns what is held once the worktree has pushed the code. That gets a new version, unless it is unchanged.
func (h *held) afterPush(ctx context.Context, repo *git.Repo, code *workcopy.Code, now time.Time) *held {
	next := &held{version: version{ID: randomName(16), At: now, Code: code}, Since: time.Now()}
	if h == nil {
		return next
	}
	if code.NoteIgnored(ctx, repo, h.Code); code.Same(h.Code) {
		*next = *h
		next.Code = code
		return next
	}
	next.After, next.Pull, next.Former = appendRecent(h.After, h.ID), h.Pull, h.Former
	next.Left, next.LeftElsewhere = h.LeftElsewhere, h.LeftElsewhere
	for _, earlier := range append(slices.Clone(h.Aside), &held{version: h.version, Since: h.Since}) {
		if code.PutAside(ctx, repo, earlier.Code, earlier.Since) {
			next.Aside, next.Left = append(next.Aside, earlier), appendRecent(next.Left, appendRecent(earlier.After, earlier.ID)...)
		}
	}
	next.Aside = next.Aside[max(0, len(next.Aside)-maxWatched):]
	return next
}
