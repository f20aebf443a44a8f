package capture

import (
	"cmp"
	"context"
	"slices"

	"github.com/stateport/stateport/timeline"
)

// This file takes a caller to its port. Hooks, an agent's shell, MCP clients and
// people all come through Current, to read, and through portFor, to write.

// holder is the port in which a session was last read, and the session as it stands there.
type holder struct {
	port    *timeline.Port
	session timeline.Session
}

// holderOf returns the zero holder for a session that no port names.
func holderOf(history *timeline.History, host, id string) (found holder) {
	for _, p := range history.Ports() {
		for _, session := range p.Sessions {
			if session.Host == host && session.ID == id && (found.port == nil || session.Revision > found.session.Revision) {
				found = holder{p, session}
			}
		}
	}
	return found
}

// Current implements engine.Conversations.
func (r *recorder) Current(history *timeline.History) (p *timeline.Port, own bool) {
	id := r.caller(history)
	if held := holderOf(history, r.Author, id); held.port != nil {
		p = cmp.Or(r.portFor(history, held), r.lastEnded(history, held.port))
		if r.betweenTurns {
			p = takenUp(history, p)
		}
		return p, true
	}
	if seen, _ := r.presence(r.Author, id); seen.Continues != nil && history.Port(seen.Continues.PortID) != nil {
		return history.Port(seen.Continues.PortID), true
	}
	if started := r.started(history); started != nil && (id == "" || r.isOnItsBranch(started)) {
		return started, false
	}
	return r.latestPort(history), false
}

// takenUp returns the port in which another conversation has since carried on
// with a port's work, unless that is still at it. Otherwise it returns the port.
func takenUp(history *timeline.History, p *timeline.Port) *timeline.Port {
	if tip := history.Tip(p); !tip.Activity.InTurn {
		return tip
	}
	return p
}

// lastEnded returns a conversation's ended port, or the one that was started by hand here after it.
func (r *recorder) lastEnded(history *timeline.History, held *timeline.Port) *timeline.Port {
	for _, p := range history.Ports() {
		if p == held {
			break
		}
		if !p.Automatic && !p.Notes && !p.Shared && p.Worktree == r.Worktree && p.Branch == r.Branch() {
			return p
		}
	}
	return held
}

// Active implements engine.Conversations.
func (r *recorder) Active(history *timeline.History) *timeline.Port {
	if held := holderOf(history, r.Author, r.caller(history)); held.port != nil {
		return cmp.Or(r.portFor(history, held), r.started(history))
	}
	active := history.Active(r.Worktree)
	if active == nil || !active.Automatic {
		return active
	}
	// After "end", nothing goes to an older conversation's port that happens to be open.
	if slices.ContainsFunc(history.Ports(), func(p *timeline.Port) bool {
		return p.Worktree == r.Worktree && !p.Shared && p.Activity.EndedOnRequest && p.Last().After(active.Last())
	}) {
		return nil
	}
	return active
}

// Destination implements engine.Conversations.
func (r *recorder) Destination(ctx context.Context, history *timeline.History, ofCode bool) (*timeline.Port, error) {
	p, held := r.Active(history), holderOf(history, r.Author, r.caller(history))
	switch {
	case p == nil || p != held.port || held.session.StartedBy != "":
		return p, nil
	case p.Worktree != r.Worktree && ofCode:
		return r.visitingPort(ctx, history, held)
	case p.Worktree == r.Worktree && r.hasLeft(p):
		return r.openNext(ctx, history, held, newReading(held.session))
	}
	return p, nil
}

// portFor returns the active port that a conversation belongs in, or nil. Its
// own comes first, unless it has left that one's place for a port that someone started.
func (r *recorder) portFor(history *timeline.History, held holder) *timeline.Port {
	own := held.port
	if own != nil && own.Status != timeline.Active {
		own = nil
	}
	if own != nil && !r.hasLeft(own) {
		return own
	}
	if started := r.started(history); started != nil && r.isOnItsBranch(started) {
		return started
	}
	return own
}

// hasLeft reports whether the request comes from another worktree than the port's
// or, for an automatic port, another branch. A detached HEAD, as in a rebase, is not one.
func (r *recorder) hasLeft(p *timeline.Port) bool {
	return p.Worktree != r.Worktree || p.Automatic && r.Branch() != "" && r.Branch() != p.Branch
}

// started returns the active port that someone started in this worktree, or nil.
func (r *recorder) started(history *timeline.History) *timeline.Port {
	if p := history.Active(r.Worktree); p != nil && !p.Automatic {
		return p
	}
	return nil
}

// isOnItsBranch reports whether the branch here is the one that a port was
// started on, or the one that its conversations have taken it to.
func (r *recorder) isOnItsBranch(p *timeline.Port) bool {
	branch := r.Branch()
	if branch == "" || p.Branch == "" || branch == p.Branch {
		return true
	}
	for _, event := range slices.Backward(p.Events) {
		if event.Conversation != "" && event.Snapshot != nil {
			return event.Snapshot.Branch == branch
		}
	}
	return false
}
