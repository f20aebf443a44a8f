package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

const (
	// defaultItems and maxItems bound a list, and maxLine each text in one.
	defaultItems = 40
	maxItems     = 200
	maxLine      = 300
)

// limit returns the length of a list for which that many items, or 0, were asked.
func limit(asked int) int { return min(cmp.Or(max(asked, 0), defaultItems), maxItems) }

type timelineArgs struct {
	Type     string `json:"type,omitempty"`
	All      bool   `json:"all,omitempty" jsonschema:"Add inherited"`
	Limit    int    `json:"limit,omitempty"`
	Dialogue bool   `json:"dialogue,omitempty"`
	Page     int    `json:"page,omitempty"`
	From     string `json:"from,omitempty"`
	inPort
}

func (r *request) timeline(args timelineArgs) (string, error) {
	if args.Dialogue {
		return text(project.ReadDialogue(r.Engine, engine.Place{From: args.From}, args.Page))
	}
	listed, err := project.ReadTimeline(r.Engine, "", args.All, timeline.Type(strings.ToLower(args.Type)))
	if err != nil {
		return "", err
	}
	history, err := r.Read(engine.Scope{Parts: timeline.Checks, Ports: []string{""}})
	if err != nil {
		return "", err
	}
	title := fmt.Sprintf("Port %s (%s): %s\n", listed.ID, listed.Status, line(listed.Title))
	return title + eventList(history, listed.Events, limit(args.Limit)), nil
}

// history lists what was last recorded on purpose, in any port.
func (r *request) history(noArgs) (string, error) {
	history, err := r.Read(engine.Everything)
	if err != nil {
		return "", err
	}
	events := slices.DeleteFunc(slices.Clone(history.Events()), func(e *timeline.Event) bool {
		return !e.Type.IsMark() && !e.Type.IsRecord() && e.Type != timeline.Update && e.Type != timeline.Intent
	})
	return eventList(history, events, defaultItems), nil
}

// eventList gives the latest events, one on each line, and counts the rest. One that
// was retired or withdrawn keeps its line and loses its text, which an agent might act on.
func eventList(history *timeline.History, events []*timeline.Event, most int) string {
	var list strings.Builder
	if earlier := len(events) - most; earlier > 0 {
		fmt.Fprintf(&list, "%s left out.\n", prose.Count(earlier, "earlier event"))
		events = events[earlier:]
	}
	state := history.Fold(timeline.View{})
	for _, e := range events {
		text := line(e.Text)
		switch by := state.RetiredBy(e); {
		case e.Forgotten:
			text = "(forgotten)"
		case state.Withdrawn(e):
			text = "(taken back by the user)"
		case by != nil:
			text = "(retired by " + by.ID + ")"
		case e.Command != nil:
			text = fmt.Sprintf("%s %s", prose.Code(prose.Clip(e.Command.Line, maxLine)), line(string(e.Command.Outcome)))
		}
		source := string(e.Claim)
		if e.Shared {
			source = "shared"
		}
		fmt.Fprintf(&list, "- %s (%s) %s, %s: %s\n", e.EventID, e.ID, line(string(e.Type)), line(source), text)
	}
	return cmp.Or(list.String(), "No events.\n")
}

// line returns recorded text as a bounded part of one line.
func line(text string) string { return prose.Text(prose.Clip(text, maxLine)) }
