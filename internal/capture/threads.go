package capture

import (
	"cmp"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

const (
	// threadTime is how long work that nobody has ended counts as open.
	threadTime = 7 * 24 * time.Hour
	// waitingTime is how long work that was cut off comes before later work that needs no successor.
	waitingTime = 24 * time.Hour
	// maybeRunning is how lately a conversation whose client cannot be seen must have worked to be taken for running.
	maybeRunning = 5 * time.Minute
)

// Threads implements engine.Conversations.
func (r *recorder) Threads(history *timeline.History) []engine.Thread {
	if r.threadsOf != history {
		r.threads, r.threadsOf = nil, history
		leftOut := func(p *timeline.Port) bool { return p.Partial || r.IsOver(p) } // see RecentPorts
		for _, t := range history.Threads(r.Now().Add(-threadTime), leftOut) {
			r.threads = append(r.threads, r.thread(t, t.Port.Sessions...))
		}
	}
	return slices.Clone(r.threads)
}

// thread adds what is known of the clients of the given conversations.
func (r *recorder) thread(t timeline.Thread, sessions ...timeline.Session) engine.Thread {
	found := engine.Thread{Thread: t}
	if t.Port.Status != timeline.Active || t.Waiting {
		return found
	}
	found.Running = slices.ContainsFunc(sessions, r.stillRuns)
	justWroteHere := t.Last.Machine == "" && r.Now().Sub(t.Last.CreatedAt) < maybeRunning
	found.MayRun = justWroteHere && slices.ContainsFunc(sessions, func(session timeline.Session) bool {
		seen, _ := r.presence(session.Host, session.ID)
		return seen.Client.Started == ""
	})
	return found
}

// choose returns the thread that a new conversation is briefed on, or the latest work if none is open here.
func (r *recorder) choose(history *timeline.History) *timeline.Port {
	here := slices.DeleteFunc(r.Threads(history), func(t engine.Thread) bool { return t.Port.Worktree != r.Worktree() })
	onBranch := slices.DeleteFunc(slices.Clone(here), func(t engine.Thread) bool { return t.Port.Branch != r.Branch() })
	// A port that is old or was ended by hand is not listed as open, but the branch's newest still counts.
	newest := r.newestOnBranch(history)
	if newest != nil && newest.Status == timeline.Paused && !newest.Done && history.Tip(newest, false) == newest && !r.IsOver(newest) {
		onBranch = append(onBranch, r.thread(history.Thread(newest)))
		slices.SortStableFunc(onBranch, func(a, b engine.Thread) int { return b.Last.CreatedAt.Compare(a.Last.CreatedAt) })
	}
	switch {
	case len(onBranch) > 0:
		return cmp.Or(r.finishedAfter(history, onBranch), firstToContinue(onBranch, r.Now()))
	case newest == nil && len(here) > 0:
		return firstToContinue(here, r.Now())
	}
	latest := cmp.Or(newest, history.Latest(r.Worktree(), r.Branch()))
	if latest == nil {
		return nil
	}
	if tip := history.Tip(latest, false); tip.Done || r.IsOver(tip) || tip.Automatic && tip.Worktree == r.Worktree() {
		return tip
	}
	return latest
}

// finishedAfter returns this worktree's newest port if its work is finished and all
// the threads are older and committed, so that none of them is offered again. Otherwise it is nil.
func (r *recorder) finishedAfter(history *timeline.History, threads []engine.Thread) *timeline.Port {
	at := slices.IndexFunc(history.Ports(), func(p *timeline.Port) bool { return !p.Notes && !p.Shared && p.Worktree == r.Worktree() })
	if at < 0 {
		return nil
	}
	newest := history.Ports()[at]
	stillMatters := func(t engine.Thread) bool { return !t.Committed || !t.Port.Automatic || t.Last.After(newest.Last()) }
	if slices.ContainsFunc(threads, stillMatters) || !newest.Done && !r.IsMerged(newest) {
		return nil
	}
	return newest
}

// newestOnBranch passes over one-question chats, and ports that are active in other worktrees.
func (r *recorder) newestOnBranch(history *timeline.History) *timeline.Port {
	branch := r.Branch()
	for _, p := range history.Ports() {
		elsewhere := p.Status == timeline.Active && p.Worktree != r.Worktree()
		if !p.Notes && !elsewhere && p.Branch == branch && !history.Thread(p).Chat {
			return p
		}
	}
	return nil
}

// firstToContinue takes the first of the threads, which is the latest. A chat
// displaces nothing, and work that was cut off comes before work that needs no successor.
func firstToContinue(threads []engine.Thread, now time.Time) *timeline.Port {
	latest := threads[max(0, slices.IndexFunc(threads, func(t engine.Thread) bool { return !t.Chat }))]
	for _, t := range threads {
		if t.Stopped == nil || t.Running || now.Sub(t.Last.CreatedAt) > waitingTime {
			continue
		}
		alongside := latest.InTurn || latest.Stopped != nil || latest.Port.CreatedAt.Before(t.Last.CreatedAt)
		onlyTalked := latest.Port.Automatic && !latest.InTurn && latest.Stopped == nil && !latest.Waiting && len(latest.Edited) == 0
		if latest.Running || latest.Committed || onlyTalked || latest.MayRun && alongside && t.Waiting {
			return t.Port
		}
	}
	return latest.Port
}
