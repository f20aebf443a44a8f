package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/fault"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Continuation is a child port that was just opened, and the capsule it starts from.
type Continuation struct {
	*Briefing
	Port *timeline.Port
	// Dir is the top folder of the worktree that it is active in.
	Dir string
	// Ended is the id of the port that was ended to make way for it, if any.
	Ended string
	// TakenUp says that Port is that of the caller's conversation, which has joined the thread.
	TakenUp bool
}

// Way says how to go on. Its zero value is here, in the caller's own hands.
type Way struct {
	// Worktree, if set, is a folder in which to make a new worktree with the code of the place.
	Worktree string
	// Launch says that an agent is about to be started on the work.
	Launch bool
}

// Continue goes on from the requested place.
func (e *Engine) Continue(ctx context.Context, req Request, way Way) (*Continuation, error) {
	switch {
	case way.Worktree != "":
		return e.continueIn(ctx, req, way.Worktree)
	case way.Launch:
		return e.continueForLaunch(ctx, req)
	}
	return e.continueHere(ctx, req)
}

// continueHere goes on in this worktree, and leaves the code as it is. A conversation
// that takes up a thread does so in its own port. Otherwise the active port is ended, and a child opened.
func (e *Engine) continueHere(ctx context.Context, req Request) (*Continuation, error) {
	if history, err := e.Read(Scope{}); err == nil && req.From == "" && !isLatest(req.Port) && e.Author != "" {
		if p, err := e.Port(history, req.Port); err == nil {
			req.Port = history.Tip(p).ID // an agent that names a thread by an earlier port means all of it
		}
	}
	briefing, child, err := e.planChild(ctx, req)
	if err != nil {
		return nil, err
	}
	if state := briefing.State; state.From == nil && !req.KeepFailures {
		history, err := e.Read(Scope{})
		if err != nil {
			return nil, err
		}
		if p, err := e.Conversations.TakeUp(ctx, history, history.Port(state.Port.ID)); p != nil || err != nil {
			return &Continuation{Briefing: briefing, Port: p, Dir: e.Store.Root(), TakenUp: true}, err
		}
	}
	return e.openChild(ctx, briefing, child)
}

// continueForLaunch goes on in an active port of this
// worktree if the request is for that port as it stands, and then the Continuation has no Port.
func (e *Engine) continueForLaunch(ctx context.Context, req Request) (*Continuation, error) {
	briefing, child, err := e.planChild(ctx, req)
	if err != nil {
		return nil, err
	}
	next := &Continuation{Briefing: briefing, Dir: e.Store.Root()}
	switch p := briefing.State.Port; {
	case briefing.State.From != nil:
	case e.isActiveHere(p):
		return next, nil
	case p.Automatic && !req.KeepFailures:
		// A port that was started by hand would go on to take every later conversation here.
		child.Automatic, child.Parent, next.Port = true, timeline.LinkTo(p, timeline.Launched), child
		child.Parent.EventID = briefing.State.Last.EventID
		return next, e.OpenPort(ctx, child, titleClaim(p, e.Claim), func(*port.Writer) error { return nil })
	}
	return e.openChild(ctx, briefing, child)
}

func (e *Engine) isActiveHere(p *timeline.Port) bool {
	return p.Status == timeline.Active && p.Worktree == e.Worktree
}

func (e *Engine) openChild(ctx context.Context, briefing *Briefing, child *timeline.Port) (*Continuation, error) {
	state, ended := briefing.State, ""
	ongoing, err := e.Read(Scope{})
	if err != nil {
		return nil, err
	}
	active := e.portToReplace(ongoing)
	if (active == nil || active.Automatic) && e.isActiveHere(state.Port) {
		active = state.Port // the thread that was asked for, and not a neighbour's
	}
	if active != nil {
		last, err := e.EndUnasked(ctx, active)
		if err != nil {
			return nil, err
		}
		if active.ID == state.Port.ID && state.From == nil {
			child.Parent.EventID = last.EventID
		}
		ended = active.ID
	}
	if then := lastSnapshot(state); then != nil && briefing.Tree != "" && cmp.Or(then.Snapshot.Tree, briefing.Tree) != briefing.Tree {
		e.Warn("%v", fault.New(fault.CodeDiffers, "the code here is not as it was at %s", then.EventID).About(then.PortID, then.EventID))
	}
	return &Continuation{Briefing: briefing, Port: child, Dir: e.Store.Root(), Ended: ended}, e.openByHand(ctx, child, titleClaim(state.Port, e.Claim))
}

// continueIn makes dir a new worktree with the code of the requested place, and
// opens the child there. This working copy and its port are not touched.
func (e *Engine) continueIn(ctx context.Context, req Request, dir string) (*Continuation, error) {
	briefing, child, err := e.planChild(ctx, req)
	if err != nil {
		return nil, err
	}
	state := briefing.State
	then := lastSnapshot(state)
	if then == nil {
		return nil, fault.New(fault.CodeGone, "no code was recorded up to that event, so there is nothing to put in a worktree")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(e.opts.Dir, dir)
	}
	branch := "stateport/" + state.Last.ID + "-" + strings.ToLower(rand.Text()[:4])
	undo, err := e.Code.Restore(ctx, then.Snapshot, dir, branch)
	if err != nil {
		return nil, fmt.Errorf("no worktree was made: %w", err)
	}
	there, err := e.In(dir)
	if err == nil {
		err = e.bringSharedPorts(ctx, state.Lineage, there)
	}
	if err == nil {
		req.Port = state.Port.ID
		briefing, err = there.Capsule(ctx, req)
	}
	if err == nil {
		err = there.openByHand(ctx, child, titleClaim(state.Port, e.Claim))
	}
	if err != nil {
		undo()
		return nil, fmt.Errorf("no worktree was made: %w", err)
	}
	switch {
	case then.Snapshot.Tree == "":
		e.Warn("%s has no snapshot, so the worktree holds its commit and nothing that was uncommitted", state.Last.EventID)
	case then != state.Last:
		e.Warn("%s has no snapshot, so the worktree holds the one before it, from %s", state.Last.EventID, then.EventID)
	}
	if unstored := then.Snapshot.Unstored; unstored != nil {
		e.Warn("the snapshot holds only a fingerprint of %s, which the worktree lacks", prose.List(unstored, 10))
	}
	return &Continuation{Briefing: briefing, Port: child, Dir: there.Store.Root()}, nil
}

// planChild renders the capsule first, so that a bad request changes nothing.
func (e *Engine) planChild(ctx context.Context, req Request) (*Briefing, *timeline.Port, error) {
	e.Conversations.CatchUp(ctx)
	briefing, err := e.Capsule(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	state := briefing.State
	if state.Port == nil || state.Port.Notes {
		return nil, nil, ErrNoPort
	}
	parent := &timeline.Parent{PortID: state.Port.ID, EventID: state.Last.EventID, KeepFailures: req.KeepFailures}
	return briefing, &timeline.Port{Title: state.Port.Title, Parent: parent}, nil
}

// titleClaim keeps a title that was drawn from a prompt marked as such in a child, so that it is not shared.
func titleClaim(parent *timeline.Port, otherwise timeline.Claim) timeline.Claim {
	if parent.TitleClaim() == timeline.Inferred {
		return timeline.Inferred
	}
	return otherwise
}

// lastSnapshot returns the lineage's newest event with a tree, or else with a commit, or nil.
func lastSnapshot(state *timeline.State) *timeline.Event {
	for _, p := range slices.Backward(state.Lineage) {
		if event := state.LastCode(p.Events[0]); event != nil {
			return event
		}
	}
	return state.Code
}
