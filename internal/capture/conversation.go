package capture

import (
	"context"
	"errors"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/client"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// Conversation records what one run of a hook was told. Each write also takes in
// what the conversation's transcript has gained, so events keep their order.
type Conversation struct {
	*recorder
	host    agent.Host
	event   agent.Event
	getenv  func(string) string
	convert converter
	// visiting is set for what is done in another worktree than the one that the conversation is in.
	visiting bool
	// sameClient is set for a prompt from the process that sent the conversation's last one.
	sameClient bool
	// Told is given to the event of a prompt. See [timeline.Event].
	Told []string
	// Compactions is how many the transcript shows, once a write has read it.
	Compactions *int
}

// NewConversation returns the recorder for one run of a hook, whose engine came from [Open].
func NewConversation(e *engine.Engine, host agent.Host, event agent.Event, getenv func(string) string) *Conversation {
	r := e.Conversations.(*recorder)
	r.betweenTurns = event.Moment == agent.Resumed || event.Moment == agent.Prompted
	return &Conversation{recorder: r, host: host, event: event, getenv: getenv, convert: r.converter(host, event.Dir)}
}

// Path returns a path from the project's root, and false for one outside it.
func (c *Conversation) Path(path string) (string, bool) { return c.convert.path(path) }

// IsDelegated reports whether another agent started this conversation, so that nobody in it is the user.
func (c *Conversation) IsDelegated() bool {
	history, err := c.history()
	return err == nil && c.holder(history).session.StartedBy != ""
}

// WasTakenUp reports whether another conversation has carried on with this one's work since it last did any.
func (c *Conversation) WasTakenUp() bool {
	history, err := c.history()
	if err != nil {
		return false
	}
	p := c.holder(history).port
	return p != nil && takenUp(history, p).Events[0].Conversation != p.Events[0].Conversation
}

// Arrive puts the store in order for an agent that is about to be briefed: it
// catches up on the transcripts, and ends the ports that were abandoned.
func (c *Conversation) Arrive(ctx context.Context) error {
	history, err := c.history()
	if err != nil {
		return err
	}
	own := settled
	switch {
	case c.event.Moment == agent.Prompted || !c.event.TakesText:
		own = unread // it may hold a prompt that its own hook has yet to record
	case c.event.Moment == agent.Resumed:
		own = whole
	}
	if held := c.holder(history); held.port == nil && c.event.Moment != agent.Prompted {
		c.noteFork(c.readOn(ctx, held.session, settled))
	}
	if err := c.catchUp(ctx, history, c.extent(own, whole)); err != nil {
		return err
	}
	return c.endAbandoned(ctx)
}

// BriefedOn notes the port whose capsule the conversation has been given, or "" for none.
func (c *Conversation) BriefedOn(portID string) {
	c.note(c.session(), func(p *presence) { p.BriefedOn = portID })
}

// Prompt records the user's words, in a new port if the conversation has none to go on in.
func (c *Conversation) Prompt(ctx context.Context) error {
	history, err := c.history()
	if err != nil {
		return err
	}
	if held := c.holder(history); held.session.StartedBy == "" && c.portToStayIn(history, held) == nil {
		if err := c.Arrive(ctx); err != nil {
			return err
		}
	}
	if history, err = c.history(); err != nil {
		return err
	}
	launched, why := history.Port(agent.LaunchedPort(c.event.Text)), timeline.Launched
	if c.getenv(agent.RelayEnv) != "" {
		why = timeline.Relayed
	}
	own := c.holder(history).port
	c.launchedAgain = launched != nil && own != nil && own.Automatic && own != launched
	c.note(c.session(), func(p *presence) {
		calling := client.Calling(c.host.Name())
		c.sameClient = p.Client == calling
		p.Client = calling
		if launched != nil {
			p.Continues = timeline.LinkTo(launched, why)
		}
	})
	events := c.witness(agent.Fact{Kind: agent.Prompt, Text: c.event.Text})
	if len(events) > 0 {
		events[0].Told = c.Told
	}
	return c.record(ctx, completed, c.withSnapshot(ctx, events))
}

// Edit records the edited files that are in the project, each in its own worktree.
// The snapshot keeps what the agent did apart from what others do, should its turn never end.
func (c *Conversation) Edit(ctx context.Context) (err error) {
	for _, place := range c.places(c.event.Files) {
		events := place.witness(agent.Fact{Kind: agent.Edited, Files: place.paths})
		events[0].Claim = timeline.Confirmed
		if events[0].Files != nil {
			err = errors.Join(err, place.record(ctx, settled, place.withSnapshot(ctx, events)))
		}
	}
	return err
}

// EndTurn catches up on the other conversations, and records the reply and the code that the turn left.
func (c *Conversation) EndTurn(ctx context.Context) error {
	history, err := c.history()
	if err != nil {
		return err
	}
	return errors.Join(
		c.catchUp(ctx, history, c.extent(unread, settled)),
		c.record(ctx, completed, c.witness(agent.Fact{Kind: agent.Reply, Text: c.event.Text, Ending: c.event.Ending, Resets: c.event.Limit.ResetTime()})),
	)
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
		events[len(events)-1].Snapshot = c.Snapshot(ctx, c.Code)
	}
	return events
}

// record writes what the hook saw, after so much of the conversation's transcript.
func (c *Conversation) record(ctx context.Context, how extent, witnessed []*timeline.Event) error {
	return retryIfOvertaken(func() error { return c.tryRecord(ctx, how, witnessed) })
}

func (c *Conversation) tryRecord(ctx context.Context, how extent, witnessed []*timeline.Event) error {
	history, err := c.history()
	if err != nil {
		return err
	}
	held := c.holder(history)
	if held.port != nil && held.port.Worktree != c.Worktree && (c.visiting || c.event.Subagent || held.session.StartedBy != "") {
		return c.recordVisit(ctx, history, held, witnessed)
	}
	read := c.readOn(ctx, held.session, how)
	read.witnessed, c.Compactions = witnessed, &read.about.Compactions
	if held.session.Revision == 0 {
		c.noteFork(read)
	}
	if c.event.Moment == agent.TurnEnded {
		events, _ := read.reconcile(nil)
		c.withSnapshot(ctx, events)
	}
	if p := c.portToStayIn(history, held); p != nil {
		if c.sameClient && len(witnessed) > 0 && read.interruptsWork(p) {
			witnessed[0].Via, read.tail = timeline.ViaMeanwhile, read.lastWords
		}
		return c.appendTo(ctx, history, p, held, read)
	}
	_, err = c.openNext(ctx, history, held, read)
	return err
}

// holder returns the conversation's session, with the port that holds it if there
// is one. A conversation that another agent started has that agent's port, until a
// second prompt shows that it is no one-shot run.
func (c *Conversation) holder(history *timeline.History) holder {
	held := holderOf(history, c.host.Name(), c.event.Session)
	session := &held.session
	// An agent that a launched one starts inherits the variable, but has a prompt of its own.
	launched := c.getenv(agent.LaunchedEnv) == "1" && (c.event.Moment != agent.Prompted || agent.IsLaunchPrompt(c.event.Text))
	switch {
	case held.port == nil && !launched:
		outer := c.startedBy(history)
		held.port, session.StartedBy = outer.port, outer.session.ID
	case session.StartedBy != "" && c.event.Moment == agent.Prompted:
		held.port, session.StartedBy = nil, ""
	}
	session.Host, session.ID = c.host.Name(), c.event.Session
	if c.event.Transcript != "" && !c.event.Subagent {
		session.Transcript = c.event.Transcript
	}
	return held
}

// portToStayIn returns the conversation's active port, or nil if it needs a new one.
func (c *Conversation) portToStayIn(history *timeline.History, held holder) *timeline.Port {
	p := c.portFor(history, held)
	switch {
	case p == nil, held.session.StartedBy != "":
		return p
	case c.isOutgrown(p), c.launchedAgain && p.Automatic, c.betweenTurns && takenUp(history, p) != p:
		return nil
	}
	return p
}

func (c *Conversation) session() timeline.Session {
	return timeline.Session{Host: c.host.Name(), ID: c.event.Session}
}

func (c *Conversation) is(session timeline.Session) bool {
	return session.Host == c.host.Name() && session.ID == c.event.Session
}

// extent says how much to read of this conversation's transcript and how much of
// the others'. A turn whose client still runs is never taken to be cut off.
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
