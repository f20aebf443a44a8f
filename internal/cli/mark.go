package cli

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/timeline"
)

type markCommand struct {
	Text       []string `arg:"" help:"The note, or - to read it from standard input. Put -- before one that begins with a dash."`
	Type       string   `short:"t" enum:"mark,decision,failed,verified,next" default:"mark" help:"One of ${enum}."`
	Why        string   `placeholder:"TEXT" help:"The reason."`
	File       []string `placeholder:"PATH" help:"A file that it is about. The capsule says when that file changes."`
	Supersedes string   `placeholder:"ID" help:"An earlier mark that this one replaces."`
}

func (c *markCommand) Run(s *session) error {
	text, err := s.text(c.Text)
	if err != nil {
		return err
	}
	e, err := s.engine()
	if err != nil {
		return err
	}
	event, err := e.Mark(s.ctx, engine.Note{Type: timeline.Type(c.Type), Text: text, Why: c.Why, Files: c.File, Supersedes: c.Supersedes})
	if err != nil {
		return err
	}
	return s.result(event, func() { s.printf("Recorded %s %s (%s)", event.Type, event.EventID, event.ID) })
}
