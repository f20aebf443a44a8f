package capture

import (
	"cmp"
	"slices"
	"time"

	"github.com/stateport/stateport/timeline"
)

// This file chooses among the threads for a conversation that has none of its own yet.

const (
	// maybeRunning is how lately a conversation whose client cannot be seen must have worked to be taken for running.
	maybeRunning = 5 * time.Minute
	// lately is how recent work must be for a request that leans on something to lean on that.
	lately = 24 * time.Hour
)

// Clients implements engine.Conversations.
func (r *recorder) Clients(t timeline.Thread) (runs, mayRun bool) {
	return r.clients(t, t.Port.Sessions...)
}

// clients looks at those of a thread's conversations. After a limit or an error the client is there, but not at work.
func (r *recorder) clients(t timeline.Thread, sessions ...timeline.Session) (runs, mayRun bool) {
	if t.Port.Status != timeline.Active || t.State == timeline.CutOff && t.Stopped.Text != timeline.StoppedMidTurn {
		return false, false
	}
	justWroteHere := t.Port.Last().Machine == "" && r.Now().Sub(t.At) < maybeRunning
	return slices.ContainsFunc(sessions, r.stillRuns), justWroteHere && slices.ContainsFunc(sessions, func(session timeline.Session) bool {
		seen, _ := r.presence(session.Host, session.ID)
		return seen.Client.Started == ""
	})
}

// here returns the threads of this worktree, or of this branch if it has any. Work
// that was ended in another worktree counts if its branch is now checked out here.
func (r *recorder) here(threads []timeline.Thread) []timeline.Thread {
	worktree, branch := r.Worktree, r.Branch()
	var inWorktree, onBranch []timeline.Thread
	for _, t := range threads {
		p := t.Port
		moved := p.Status == timeline.Paused && branch != "" && !p.IsOnOtherMachine()
		if !t.Aside && p.Worktree == worktree {
			inWorktree = append(inWorktree, t)
		}
		if !t.Aside && p.Branch == branch && (p.Worktree == worktree || moved) {
			onBranch = append(onBranch, t)
		}
	}
	if slices.ContainsFunc(onBranch, func(t timeline.Thread) bool { return t.State != timeline.Chat }) {
		return onBranch
	}
	return inWorktree
}

// waiting returns the latest thread that was left for a successor, or nil. One that
// may only seem cut off, since its client cannot be seen, yields to other recent work that is.
func (r *recorder) waiting(threads []timeline.Thread) *timeline.Thread {
	at := slices.IndexFunc(threads, func(t timeline.Thread) bool { return t.Waits() && !t.MayRun && r.Now().Sub(t.At) < lately })
	if at < 0 {
		at = slices.IndexFunc(threads, timeline.Thread.Waits)
	}
	if at < 0 {
		return nil
	}
	return &threads[at]
}

// latest returns the thread that "go on" means, or nil. A chat displaces nothing,
// and work that was cut off comes before later work that needs no successor.
func (r *recorder) latest(threads []timeline.Thread) *timeline.Thread {
	if len(threads) == 0 {
		return nil
	}
	t := &threads[max(0, slices.IndexFunc(threads, func(t timeline.Thread) bool { return t.State != timeline.Chat }))]
	needsSuccessor := t.IsOpen() && !t.ClientRuns && !t.MayRun && (t.Edited != nil || t.Waits() || !t.Port.Automatic)
	if waiting := r.waiting(threads); waiting != nil && waiting.State == timeline.CutOff && !needsSuccessor {
		return waiting
	}
	if at := slices.IndexFunc(threads, timeline.Thread.IsOpen); at >= 0 && t.State == timeline.Finished {
		return &threads[at]
	}
	return t
}

// latestPort returns the port of the latest thread here, or else the latest of the project, or nil.
func (r *recorder) latestPort(history *timeline.History) *timeline.Port {
	if r.latestIn != history {
		r.latestIn, r.latestOf = history, r.findLatestPort(history)
	}
	return r.latestOf
}

func (r *recorder) findLatestPort(history *timeline.History) *timeline.Port {
	// The list of threads lacks what is old or came through git, and that is still better than a chat.
	var newest *timeline.Port
	for _, p := range history.Ports() {
		elsewhere := p.Worktree != r.Worktree && (p.Status == timeline.Active || p.IsOnOtherMachine())
		if !p.Notes && !elsewhere && p.Branch == r.Branch() && history.Thread(p).State != timeline.Chat {
			newest = p
			break
		}
	}
	if t := r.latest(r.here(r.Threads(history))); t != nil && t.State != timeline.Chat {
		unlistedIsNewer := newest != nil && newest.Activity.At.After(t.At) && (newest.Shared || t.State == timeline.Finished)
		if !unlistedIsNewer {
			return t.Port
		}
	}
	p := cmp.Or(newest, history.Latest(r.Worktree, r.Branch()))
	if p == nil {
		return nil
	}
	if tip := history.Tip(p); tip.Done || tip.Worktree == r.Worktree || r.IsOver(tip) {
		return tip
	}
	return p
}

// Waiting returns the port whose capsule the conversation is given before its request is known, or
// nil: its own thread, the port that someone started here, or work that was left for a successor.
func (c *Conversation) Waiting(history *timeline.History) *timeline.Port {
	if p, own := c.Current(history); own || p != nil && p == c.started(history) {
		return p
	}
	if t := c.waiting(c.here(c.Threads(history))); t != nil {
		return t.Port
	}
	return nil
}

// PointedAt returns the newest port of the thread that the conversation's first request asks for, or nil for new work.
func (c *Conversation) PointedAt(history *timeline.History, request string) *timeline.Port {
	seen, _ := c.presence(c.host.Name(), c.event.Session)
	if t, _ := c.pointedAt(history, request, c.holder(history).port, seen.BriefedOn); t != nil {
		return t.Port
	}
	return nil
}

// pointedAt gives [timeline.PointsAt] the threads that a request here can mean. own, the
// conversation's port, may be nil. To a conversation that was given a capsule, "go on" means that work.
func (r *recorder) pointedAt(history *timeline.History, request string, own *timeline.Port, briefedOn string) (t *timeline.Thread, sure bool) {
	threads := slices.DeleteFunc(r.Threads(history), func(t timeline.Thread) bool {
		return t.Aside || t.Port == own && own.Status == timeline.Active || t.Port.Worktree != r.Worktree && t.IsOpen() && t.Port.Status == timeline.Active
	})
	latest := r.latest(r.here(threads))
	if p := history.Port(briefedOn); p != nil {
		latest = timeline.ThreadOf(history, threads, history.Tip(p))
	} else if p := r.latestPort(history); latest == nil && p != nil && p != own && p.Worktree == r.Worktree {
		latest = timeline.ThreadOf(history, threads, p)
	}
	t, sure = timeline.PointsAt(request, threads, latest)
	if t == latest && t != nil && !sure && !t.Waits() && r.Now().Sub(t.At) > lately {
		return nil, false
	}
	return t, sure
}
