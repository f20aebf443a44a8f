package hook

import (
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
	err := c.conversation.Arrive(ctx)
	if c.event.Moment == agent.LostContext || c.event.Moment == agent.Resumed && c.othersHaveWorked() {
		c.remember(ctx, (*memory).loseContext)
	}
	// The first prompt will show whether the capsule came with it.
	launched := c.event.Moment == agent.Started && c.Getenv(agent.LaunchedEnv) == "1"
	if !c.event.Audible || launched {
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
	history, err := c.e.History()
	return err == nil && slices.ContainsFunc(history.Events(), func(event *timeline.Event) bool {
		return event.CreatedAt.After(c.previous) && (event.Author != c.host.Name() || event.Type == timeline.Prompt)
	})
}

// prompt briefs before it records, so that the capsule is of the work that went before.
func (c *call) prompt(ctx context.Context) error {
	briefing := false
	if !c.memory.Briefed {
		due, saved := c.claimBriefing(ctx)
		briefing = due && saved && !agent.IsLaunchPrompt(c.event.Text)
	}
	if briefing {
		err := c.conversation.Arrive(ctx)
		if c.fail(c.brief(ctx)); err != nil {
			return err
		}
	}
	history, err := c.e.History()
	if err != nil {
		return err
	}
	c.noteUnrecordedWork(ctx, history)
	if err := c.record(ctx, func(ctx context.Context) error { return c.conversation.Prompt(ctx, history) }); err != nil {
		return err
	}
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
		if due = !m.Briefed; due {
			m.Briefed, m.Lost, m.Compactions = true, false, nil
		}
	})
	return due, saved
}

// brief puts the capsule ahead of any note.
func (c *call) brief(ctx context.Context) error {
	text := firstWords
	briefing, err := c.e.Capsule(ctx, engine.Request{Options: capsule.Options{Target: c.host.Name(), MaxBytes: maxCapsule}})
	if err == nil {
		text = briefing.Text
	} else if !errors.Is(err, engine.ErrNoPort) {
		return err
	}
	c.answer = slices.Insert(c.answer, 0, text)
	return nil
}
