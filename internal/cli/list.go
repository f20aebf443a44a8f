package cli

import (
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/records/calendar"
)

// filterFlags narrow a list or a search.
type filterFlags struct {
	Status string `placeholder:"STATUS" help:"Only those with this status. open is any that has not ended."`
	Tag    string `placeholder:"TAG" help:"Only those with this tag."`
	Goal   string `placeholder:"GOAL" help:"Only those under this goal or its parts."`
	Owner  string `placeholder:"NAME" help:"Only those with this owner."`
	File   string `placeholder:"PATH" help:"Only those about this file or folder."`
}

func (f *filterFlags) filter(kind string, limit int) project.Filter {
	return project.Filter{Type: kind, Status: f.Status, Tag: f.Tag, Goal: f.Goal, Owner: f.Owner, File: f.File, Limit: limit}
}

type listCommand struct {
	Type string `arg:"" optional:"" help:"ports, goals, tasks, rules, risks, questions, maps, decisions, failures, notes or checks. Without one, every record."`
	filterFlags
	From  string `placeholder:"EVENT" help:"List them as they stood at this event."`
	Limit int    `placeholder:"N" help:"Only the newest N."`
	All   bool   `help:"Print all that have ended, not just the last five; with ports, the notes ports too."`

	Since      string `placeholder:"DATE" help:"With ports, tell what was asked since then, how it ended, and its commits: yesterday, friday, 3d or a date."`
	Everywhere bool   `help:"List those of all your projects."`
}

func (c *listCommand) Run(s *session) error {
	f := c.filter(c.Type, c.Limit)
	f.From, f.All = c.From, c.All
	ports := strings.TrimSuffix(strings.ToLower(c.Type), "s") == "port"
	switch {
	case c.Since != "" && !ports && c.Type != "":
		return usagef("--since goes with ports: stateport list ports --since yesterday")
	case c.Since != "":
		return c.standUp(s, f)
	case ports && c.Everywhere:
		return s.answerEverywhere(func(w project.Everywhere) (project.Answer, error) { return w.Ports(f) })
	case ports:
		return s.answer(func(e *engine.Engine) (project.Answer, error) { return project.Ports(e, f) })
	case c.Everywhere:
		return s.answerEverywhere(func(w project.Everywhere) (project.Answer, error) { return w.List(s.ctx, f) })
	}
	return s.answer(func(e *engine.Engine) (project.Answer, error) { return project.List(s.ctx, e, f) })
}

func (c *listCommand) standUp(s *session, f project.Filter) error {
	since, err := calendar.Since(c.Since, s.Now())
	if err != nil {
		return usagef("--since: %v", err)
	}
	if c.Everywhere {
		return s.answerEverywhere(func(w project.Everywhere) (project.Answer, error) { return w.PortsSince(s.ctx, since, f) })
	}
	return s.answer(func(e *engine.Engine) (project.Answer, error) { return project.PortsSince(s.ctx, e, since, f) })
}
