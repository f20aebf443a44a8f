package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/page/rooms"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

func (s *server) addPortTools() {
	addTool(s, "start", writes, "Open a port of work.", (*request).start)
	addTool(s, "mark", writes, "Record a note, decision, failed approach or next step.", (*request).mark)
	addTool(s, "end", writes, "End the port: next step or done.", (*request).end)
	addTool(s, "capsule", reads, "Get the briefing on the work.", (*request).capsule)
	addTool(s, "timeline", reads, "List a port's events or its dialogue.", (*request).timeline)
}

type startArgs struct {
	Title  string `json:"title,omitempty"`
	Parent string `json:"parent,omitempty" jsonschema:"PORT[:EVENT]; with no title, take it up"`
}

func (r *request) start(args startArgs) (string, error) {
	if portName, event, _ := strings.Cut(args.Parent, ":"); args.Title == "" && args.Parent != "" {
		next, err := r.Continue(r.ctx, engine.Request{Place: engine.Place{Port: portName, From: event}, Options: capsule.Options{Target: r.target()}}, engine.Way{})
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s\nThis work now goes on in port %s.", next.Text, next.Port.ID), nil
	}
	p, err := r.Start(r.ctx, args.Title, args.Parent)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Started port %s.", p.ID), nil
}

// target returns the caller's host if a capsule can be written for it, or "".
func (r *request) target() string {
	if slices.Contains(capsule.Targets(), r.Author) {
		return r.Author
	}
	return ""
}

type markArgs struct {
	Text       string   `json:"text"`
	Type       markType `json:"type,omitempty"`
	Why        string   `json:"why,omitempty"`
	Files      []string `json:"files,omitempty"`
	Supersedes string   `json:"supersedes,omitempty" jsonschema:"A mark's id"`
	inPort
}

func (r *request) mark(args markArgs) (string, error) {
	note := engine.Note{Type: timeline.Type(args.Type), Text: args.Text, Why: args.Why, Files: args.Files, Supersedes: args.Supersedes}
	event, err := r.Mark(r.ctx, note)
	if err != nil {
		return "", err
	}
	reply := fmt.Sprintf("Recorded %s %s (%s) in port %s.", event.Type, event.EventID, event.ID, event.PortID)
	if event.Type == timeline.Verified {
		reply += " It counts as claimed; `stateport run -- COMMAND` in your shell makes it evidence."
	}
	return reply, nil
}

type endArgs struct {
	Next      string   `json:"next,omitempty"`
	Done      bool     `json:"done,omitempty"`
	Changed   []string `json:"changed,omitempty"`
	Decisions []string `json:"decisions,omitempty"`
	inPort
}

func (r *request) end(args endArgs) (string, error) {
	portID, err := r.End(r.ctx, engine.Answers{Changed: args.Changed, Decisions: args.Decisions, Next: args.Next, Done: args.Done})
	if err != nil {
		return "", err
	}
	// The port has ended whatever became of its room, and a failure would invite a second call.
	room, err := rooms.WriteEnded(r.ctx, r.Engine, portID)
	if err != nil {
		r.warnings = append(r.warnings, err.Error())
	}
	if len(room.Edits) > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("%s edited by hand in %s, and left alone", prose.Count(len(room.Edits), "file"), room.Dir))
	}
	return fmt.Sprintf("Ended port %s.", room.PortID), nil
}

type capsuleArgs struct {
	For          string `json:"for,omitempty"`
	From         string `json:"from,omitempty" jsonschema:"Rewind to this event"`
	KeepFailures bool   `json:"keep_failures,omitempty"`
	Since        string `json:"since,omitempty"`
	Budget       int    `json:"budget,omitempty"`
	inPort
}

func (r *request) capsule(args capsuleArgs) (string, error) {
	if args.Budget < 0 {
		return "", errors.New("budget must be a positive number of tokens")
	}
	briefing, err := r.Capsule(r.ctx, engine.Request{
		Place:   engine.Place{From: args.From, Since: args.Since, KeepFailures: args.KeepFailures},
		Options: capsule.Options{Target: cmp.Or(args.For, r.target()), Budget: args.Budget},
	})
	if err != nil {
		return "", err
	}
	return briefing.Text, nil
}
