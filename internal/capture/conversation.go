package capture

import (
	"context"
	"errors"
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// Conversation records what one run of a hook was told. Each write also takes in
// what the conversation's transcript has gained, so events keep their order.
type Conversation struct {
	*recorder
	host    agent.Host
	event   agent.Event
	convert converter
	// Compactions is how many the transcript shows, once a write has read it.
	Compactions *int
}

// NewConversation returns the recorder for one run of a hook.
func NewConversation(e *engine.Engine, host agent.Host, event agent.Event) *Conversation {
	r := &recorder{Engine: e}
	return &Conversation{recorder: r, host: host, event: event, convert: r.converter(host, event.Dir)}
}

// Path returns a path from the project's root, and false for one outside it.
func (c *Conversation) Path(path string) (string, bool) { return c.convert.path(path) }

// Arrive puts the store in order for an agent that is about to be briefed: it
// catches up on the transcripts, and ends a port that was abandoned.
func (c *Conversation) Arrive(ctx context.Context) error {
	history, err := c.History()
	if err != nil {
		return err
	}
	own := settled
	switch {
	case c.event.Moment == agent.Prompted || !c.event.Audible:
		own = unread // it may hold a prompt that its own hook has yet to record
	case c.event.Moment == agent.Resumed:
		own = whole
	}
	all := c.gather(ctx, c.followed(history), c.extent(own, whole))
	if err := c.recordBatch(ctx, history, all); err != nil || c.abandoned(history) == nil {
		return err
	}
	return c.endAbandoned(ctx)
}

// Prompt records the user's words, in a new port if none is active or it was abandoned.
func (c *Conversation) Prompt(ctx context.Context, history *timeline.History) error {
	c.noteClient()
	if c.ActivePort(history) == nil || c.abandoned(history) != nil {
		if err := c.Arrive(ctx); err != nil {
			return err
		}
	}
	return c.record(ctx, settled, unread, c.withSnapshot(ctx, c.witness(agent.Fact{Kind: agent.Prompt, Text: c.event.Text})))
}

// Edit records the edited files that are in the project.
func (c *Conversation) Edit(ctx context.Context) error {
	events := c.witness(agent.Fact{Kind: agent.Edited, Files: c.event.Files})
	if events[0].Claim = timeline.Confirmed; events[0].Files == nil {
		return nil
	}
	return c.record(ctx, settled, unread, events)
}

// EndTurn records the reply and the code that the turn left, and catches up on the other conversations.
func (c *Conversation) EndTurn(ctx context.Context) error {
	return c.record(ctx, completed, settled, c.witness(agent.Fact{Kind: agent.Reply, Text: c.event.Text, Ending: c.event.Ending}))
}

// witness returns the events for what the hook itself saw, which come from no transcript.
func (c *Conversation) witness(fact agent.Fact) []*timeline.Event {
	events := c.convert.events(fact)
	for _, event := range events {
		event.Source = ""
	}
	return events
}

// withSnapshot gives the last of the events the code as it is now.
func (c *Conversation) withSnapshot(ctx context.Context, events []*timeline.Event) []*timeline.Event {
	if len(events) > 0 {
		events[len(events)-1].Snapshot = c.Snapshot(ctx)
	}
	return events
}

// record writes what the hook saw, with so much of this conversation's transcript and so much of the others.
func (c *Conversation) record(ctx context.Context, own, others extent, witnessed []*timeline.Event) error {
	sessions, err := c.sessions(ctx)
	if err != nil {
		return err
	}
	all := c.gather(ctx, sessions, c.extent(own, others))
	at := slices.IndexFunc(all, func(read *reading) bool { return c.is(read.from) })
	mine := all[at]
	all = append(slices.Delete(all, at, at+1), mine)
	mine.witnessed, c.Compactions = witnessed, &mine.about.Compactions
	if c.event.Moment == agent.TurnEnded {
		events, _ := mine.reconcile(nil)
		c.withSnapshot(ctx, events)
	}

	if err = c.appendBatch(ctx, all); !errors.Is(err, engine.ErrNoActivePort) {
		return err
	}
	history, err := c.History()
	if err != nil {
		return err
	}
	prompt := ""
	if c.event.Moment == agent.Prompted && len(witnessed) > 0 {
		prompt = witnessed[0].Text
	}
	return c.openFor(ctx, history, all, prompt)
}

// sessions returns those to follow, this conversation's among them. Once it has
// written to the active port, that port's head names them all, and no events need be read.
func (c *Conversation) sessions(ctx context.Context) (sessions []timeline.Session, err error) {
	err = c.Write(ctx, nil, func(w *port.Writer) error {
		if p, _ := w.Active(c.Worktree()); p != nil { // a damaged port is passed over
			sessions = slices.Clone(p.Sessions[max(0, len(p.Sessions)-maxFollowed):])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(sessions, c.is) || slices.ContainsFunc(sessions, c.readElsewhere) {
		history, err := c.History()
		if err != nil {
			return nil, err
		}
		own := holders(history)[sessionKey{c.host.Name(), c.event.Session}].session
		own.Host, own.ID = c.host.Name(), c.event.Session
		sessions = append(slices.DeleteFunc(c.followed(history), c.is), own)
	}
	if c.event.Transcript != "" && !c.event.Subagent {
		sessions[slices.IndexFunc(sessions, c.is)].Transcript = c.event.Transcript
	}
	return sessions, nil
}

// readElsewhere reports whether another port may hold more of a session, as when an agent changes worktree.
func (c *Conversation) readElsewhere(session timeline.Session) bool {
	cursor, _ := c.cursors().Load(session.Transcript)
	return cursor.Offset > session.Offset || cursor.Offset != session.Offset && c.is(session)
}

func (c *Conversation) is(session timeline.Session) bool {
	return session.Host == c.host.Name() && session.ID == c.event.Session
}

// extent takes so much of this conversation's transcript and so much of the others, but cuts off none that still runs.
func (c *Conversation) extent(own, others extent) func(timeline.Session) extent {
	return func(session timeline.Session) extent {
		switch {
		case c.is(session):
			return own
		case others == whole && c.stillRuns(session):
			return completed
		}
		return others
	}
}
