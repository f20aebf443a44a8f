package hook

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

// maxCapsule leaves room in an answer for a note.
const maxCapsule = 8000

const firstWords = "Stateport records this project's work for the next agent. Note what it should know: `stateport mark -t decision|failed|next \"...\"`."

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
	launched := c.event.Moment == agent.Started && c.Getenv(agent.LaunchedEnv) == "1"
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

// prompt briefs before it records, so that the capsule is of the work that went before.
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
	c.fail(c.noteUndos(ctx, history))
	c.noteUnrecordedWork(ctx, history)
	if err := c.record(ctx, c.conversation.Prompt); err != nil {
		return err
	}
	c.fail(c.hearNeighbours(ctx))
	saved := c.remember(ctx, func(m *memory) { m.Prompts++ })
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

// claimBriefing reports whether the model lacks a capsule, which is then this call's to give.
func (c *call) claimBriefing(ctx context.Context) (due, saved bool) {
	saved = c.remember(ctx, func(m *memory) {
		due = !m.Briefed
		if due {
			m.Briefed, m.Lost, m.Compactions, m.Heard = true, false, nil, c.Now()
		}
	})
	return due, saved
}

// brief puts the capsule ahead of any note.
func (c *call) brief(ctx context.Context) error {
	for _, line := range c.e.Troubles() {
		c.tell(line)
	}
	text, portID := firstWords, ""
	briefing, err := c.e.Capsule(ctx, engine.Request{Options: capsule.Options{Target: c.host.Name(), MaxBytes: maxCapsule}})
	if err == nil {
		text = briefing.Text
		if p := briefing.State.Port; p != nil {
			portID = p.ID
		}
		if briefing.OtherAtWork(c.event.Session) {
			c.tell("Another agent is at this work right now. Leave it to that agent unless your user asks you to take it up.")
		}
	} else if !errors.Is(err, engine.ErrNoPort) {
		return err
	}
	c.conversation.BriefedOn(portID)
	c.answer = slices.Insert(c.answer, 0, text)
	return nil
}
