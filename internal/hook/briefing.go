package hook

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// maxCapsule leaves room in an answer for a note.
const maxCapsule = 8000

// start handles a conversation that begins, is resumed or has lost its context.
func (c *call) start(ctx context.Context) error {
	if c.conversation.IsDelegated() {
		return nil
	}
	err := c.conversation.Arrive(ctx)
	if c.event.Moment == agent.LostContext || c.event.Moment == agent.Resumed && c.othersHaveWorked() {
		c.remember(ctx, (*memory).loseContext)
	}
	// The first prompt will show whether the capsule came with it.
	launched := c.event.Moment != agent.LostContext && c.Getenv(agent.LaunchedEnv) == "1"
	if !c.event.TakesText || launched {
		return err
	}
	// A start comes once, so it briefs even if that cannot be remembered.
	if due, saved := c.claimBriefing(ctx); due || !saved {
		err = errors.Join(err, c.brief(ctx))
	}
	return err
}

// othersHaveWorked reports whether the capsule that a resumed conversation still holds is out of date.
func (c *call) othersHaveWorked() bool {
	history, err := c.e.Read(engine.Scope{})
	return err == nil && slices.ContainsFunc(history.Events(), func(event *timeline.Event) bool {
		return event.CreatedAt.After(c.previous) && (event.Author != c.host.Name() || cmp.Or(event.Conversation, c.event.Session) != c.event.Session)
	})
}

// prompt briefs before it records, so that a capsule is of the work that went before.
func (c *call) prompt(ctx context.Context) error {
	if c.conversation.IsDelegated() {
		return c.record(ctx, c.conversation.Prompt)
	}
	if c.conversation.WasTakenUp() && c.memory.Heard.Before(c.previous) {
		c.remember(ctx, (*memory).loseContext)
	}
	briefing := false
	if !c.memory.Briefed {
		due, saved := c.claimBriefing(ctx)
		briefing = due && saved && !agent.IsLaunchPrompt(c.event.Text)
	}
	if briefing {
		err := c.conversation.Arrive(ctx)
		c.fail(c.brief(ctx))
		if err != nil {
			return err
		}
	}
	history, err := c.e.Read(engine.Scope{})
	if err != nil {
		return err
	}
	opening := c.isOpening(history)
	if opening && !briefing {
		c.fail(c.conversation.Arrive(ctx)) // much may have happened since the start
		if history, err = c.e.Read(engine.Scope{}); err != nil {
			return err
		}
	}
	if p := c.pointedAt(history); p != nil {
		opening = false // it has a thread to go by now
		c.fail(c.giveCapsule(ctx, history, p))
	}
	c.fail(c.noteUndos(ctx, history))
	c.noteUnrecordedWork(ctx, history)
	if err := c.answerRequest(ctx, opening); err != nil {
		return err
	}
	c.fail(c.hearNeighbours(ctx))
	saved := c.remember(ctx, func(m *memory) { m.Prompts, m.Given, m.Branch = m.Prompts+1, nil, c.e.Branch() })
	if every := c.e.Config().RemindEvery; saved && every > 0 && c.memory.Prompts%every == 0 && !briefing && !c.memory.Lost {
		return c.remind()
	}
	return c.briefIfLost(ctx)
}

func (c *call) briefIfLost(ctx context.Context) error {
	if !c.memory.Lost || c.event.Subagent {
		return nil
	}
	if due, saved := c.claimBriefing(ctx); !due || !saved {
		return nil
	}
	return c.brief(ctx)
}

// claimBriefing reports whether the model lacks its briefing, which is then this call's to give.
func (c *call) claimBriefing(ctx context.Context) (due, saved bool) {
	saved = c.remember(ctx, func(m *memory) {
		due = !m.Briefed
		if due {
			m.Briefed, m.Lost, m.Compactions, m.Heard = true, false, nil, c.Now()
		}
	})
	return due, saved
}

// brief gives the capsule of the work that waits for the conversation, or else an orientation.
func (c *call) brief(ctx context.Context) error {
	for _, line := range c.e.Troubles() {
		c.tell(line)
	}
	history, err := c.e.Read(engine.Scope{Unrecorded: true})
	if err != nil {
		return err
	}
	if p := cmp.Or(c.pointedAt(history), c.conversation.Waiting(history)); p != nil {
		return c.giveCapsule(ctx, history, p)
	}
	text, err := project.Orientation(ctx, c.e)
	if err == nil {
		c.putFirst(ctx, "orientation", text)
	}
	return err
}

// putFirst puts a briefing ahead of any note, and keeps its name for the event of the next prompt.
func (c *call) putFirst(ctx context.Context, name, text string) {
	c.answer = slices.Insert(c.answer, 0, text)
	c.remember(ctx, func(m *memory) {
		m.Given = append(slices.DeleteFunc(m.Given, func(given string) bool { return given == name }), name)
	})
}

// isOpening reports whether the prompt in hand is the conversation's first request. A greeting is none.
func (c *call) isOpening(history *timeline.History) bool {
	p, own := c.conversation.Current(history)
	return c.event.Moment == agent.Prompted && !agent.IsLaunchPrompt(c.event.Text) && (!own || p.Activity.Prompts > 0 && p.Activity.Request == "")
}

// pointedAt returns the port of the thread that an opening request asks for, or nil.
func (c *call) pointedAt(history *timeline.History) *timeline.Port {
	if !c.isOpening(history) {
		return nil
	}
	return c.conversation.PointedAt(history, c.event.Text)
}

// giveCapsule gives a port's capsule, unless the model has it.
func (c *call) giveCapsule(ctx context.Context, history *timeline.History, p *timeline.Port) error {
	var ids []string
	for _, link := range history.Lineage(p) {
		ids = append(ids, link.ID)
	}
	if isNew, saved := c.learn(ctx, "capsule "+p.ID, ids...); !isNew && saved {
		return nil
	}
	current, own := c.conversation.Current(history)
	request := engine.Request{Options: capsule.Options{Target: c.host.Name(), MaxBytes: maxCapsule}}
	if own = own && current.ID == p.ID; !own {
		request.Port = p.ID
	}
	briefing, err := c.e.Capsule(ctx, request)
	if err != nil {
		return err
	}
	if briefing.OtherAtWork(c.event.Session) {
		c.tell("Another agent is at this work right now. Leave it to that agent unless your user asks you to take it up.")
	}
	if t := timeline.ThreadOf(briefing.State.History(), briefing.Threads, briefing.State.Port); !own && t.Stopped != nil {
		c.show("gave the agent “%s” (%s %s).", t.Title, t.Stopped.Text, prose.Ago(t.At, c.Now()))
	} else if !own {
		c.show("gave the agent “%s” (last active %s).", t.Title, prose.Ago(t.At, c.Now()))
	}
	c.conversation.BriefedOn(p.ID)
	c.putFirst(ctx, "capsule:"+p.ID, briefing.Text)
	return nil
}

// noteBranch tells of the work on a branch that a command has checked out: in full
// to a conversation that has just begun, as a review round has, and otherwise in a line.
func (c *call) noteBranch(ctx context.Context) error {
	const justBegun = 2 // prompts
	words := strings.Fields(c.event.Command.Line)
	maySwitch := slices.ContainsFunc(words, func(word string) bool { return prose.IsAmong(" checkout switch co ", word) })
	if c.event.Subagent || !c.event.TakesText || !maySwitch || c.e.Branch() == c.memory.Branch {
		return nil
	}
	history, err := c.e.Read(engine.Scope{})
	if err != nil {
		return err
	}
	current, own := c.conversation.Current(history)
	threads := slices.DeleteFunc(c.e.Threads(history), func(t timeline.Thread) bool { return own && t.Port.ID == current.ID })
	t := timeline.OnBranch(threads, c.e.Branch())
	switch {
	case t == nil || c.knows(t.Port.ID):
	case c.memory.Prompts <= justBegun && t.State != timeline.Finished && !t.ClientRuns:
		return c.giveCapsule(ctx, history, t.Port)
	case c.once(ctx, "branch "+t.Port.ID):
		c.notef("earlier work on this branch: “%s” (%s). To read it: `stateport capsule %s`.",
			prose.Clip(prose.Text(t.Title), textClip), prose.Ago(t.At, c.Now()), t.Port.ID)
	}
	return nil
}
