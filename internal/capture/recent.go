package capture

import (
	"slices"

	"github.com/stateport/stateport/internal/cache/index"
	"github.com/stateport/stateport/timeline"
)

// This file says which ports the rest of the package needs, so that no hook reads the whole store.

const (
	// Of the threads that have ended within threadTime, the latest few are read, and further
	// ones while they are small. So are the latest few that were cut off.
	fewThreads   = 8
	threadsBytes = 256 << 10
	// maxChats is how many one-question chats are looked past for a branch's newest work.
	maxChats = 50
)

// OngoingPorts implements engine.Conversations.
func (r *recorder) OngoingPorts(x *index.Index) []string {
	worktree, branch := r.Worktree(), r.Branch()
	isOwnHere := func(h *index.Head) bool { return !h.Shared && !h.Notes && h.Worktree == worktree }
	x.Pin(r.latestFollowed(x)...)
	x.Pin(x.Latest(maxFollowed, isOwnHere)...) // one of them may have been ended on request
	x.Pin(x.Newest(1, func(h *index.Head) bool { return isOwnHere(h) && !h.Automatic && h.Branch == branch })...)

	ids := x.Where(func(h *index.Head) bool { return h.Active && !h.Notes })
	if id := r.Conversation(); id != "" {
		seen, _ := r.presence(r.Author(), id)
		x.Pin(seen.BriefedOn)
		if seen.Continues != nil {
			x.Pin(seen.Continues.PortID)
		}
		ids = append(ids, x.Latest(1, func(h *index.Head) bool { return h.Holds(id) })...)
	}
	x.Pin(ids...) // which brings in the other ports of their conversations
	return ids
}

// RecentPorts implements engine.Conversations.
func (r *recorder) RecentPorts(x *index.Index) []string {
	since, branch, worktree := r.Now().Add(-threadTime), r.Branch(), r.Worktree()
	mayBeOpen := func(h *index.Head) bool {
		return h.Automatic && !h.Active && !h.Shared && !h.RolledOver && h.Ended().After(since)
	}
	count, size := 0, int64(0)
	threads := x.Where(func(h *index.Head) bool {
		if !mayBeOpen(h) || count >= fewThreads && size > threadsBytes {
			return false
		}
		count, size = count+1, size+h.Size()
		return true
	})
	cutOff := x.Latest(fewThreads, func(h *index.Head) bool { return mayBeOpen(h) && h.Unanswered })

	onBranch := func(h *index.Head) bool {
		return !h.Notes && h.Branch == branch && (!h.Active || h.Worktree == worktree)
	}
	newestWork := x.Newest(1, func(h *index.Head) bool { return onBranch(h) && !h.MayBeChat })
	newest := x.Newest(maxChats, onBranch)
	if at := slices.IndexFunc(newest, func(id string) bool { return slices.Contains(newestWork, id) }); at >= 0 {
		newest = newest[:at]
	}
	newestOfAll := x.Newest(1, func(h *index.Head) bool { return !h.Notes })
	notes := x.Where(func(h *index.Head) bool { return h.Active && h.Notes })
	ids := slices.Concat(threads, cutOff, newestWork, newest, newestOfAll, notes)
	x.Pin(ids...)
	return ids
}

// latestFollowed returns the paused ports of this worktree whose transcripts are caught up on.
func (r *recorder) latestFollowed(x *index.Index) []string {
	worktree := r.Worktree()
	return x.Newest(maxFollowed, func(h *index.Head) bool {
		return !h.Active && h.Worktree == worktree && h.HasSessions() && !h.RolledOver
	})
}

// eventsOf returns a History with all that is recorded of a conversation, in whichever worktree.
func (r *recorder) eventsOf(sessionID string) (*timeline.History, error) {
	x, err := r.Index()
	if err != nil {
		return nil, err
	}
	return x.Whole(x.Threads(x.Where(func(h *index.Head) bool { return h.Holds(sessionID) })...)...)
}
