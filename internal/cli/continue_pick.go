package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// pick has the user choose a thread of any project and an agent, and makes the command one that launches that agent on it.
func (c *continueCommand) pick(s *session) error {
	if c.Port+c.From+c.Since+c.Worktree != "" || c.Start || s.JSON {
		return usagef("--pick chooses the port and launches an agent; it goes with no port, and with only --for and --budget")
	}
	if !s.interactive() || !term.IsTerminal(s.Stdout) || s.Getenv("TERM") == "dumb" {
		return usagef("--pick needs a terminal; list the work with: stateport status --everywhere\nThen, in its folder: stateport continue PORT --for AGENT --launch")
	}
	agents, err := c.agentsToOffer()
	if err != nil {
		return err
	}
	everywhere, err := s.everywhere()
	if err != nil {
		return err
	}
	open, err := everywhere.Status(s.ctx)
	if err != nil {
		return err
	}
	for _, problem := range open.Problems {
		s.warn(problem.Project + ": " + problem.Error)
	}
	if len(open.Items) == 0 {
		return errors.New("no work is open in any project; to go on from a port that is over: stateport continue PORT --for AGENT --launch")
	}
	picker := &term.Picker{Verb: "Enter starts", Choices: agents, Fold: prose.Fold, Preview: func(row int) string { return c.preview(s, open.Items[row]) }}
	for _, work := range open.Items {
		picker.Rows = append(picker.Rows, term.PickerRow{
			Title:  work.Project + ": " + work.Title,
			Detail: term.Cell{Text: layout.Join(" · ", work.Describe(s.Now()), work.Remark()), Colour: term.Dim},
			Choice: successor(work, agents),
		})
	}
	row, choice, err := s.out.Pick(s.Stdin, picker)
	if errors.Is(err, term.ErrNothingPicked) {
		return errReported
	}
	s.Dir, c.Port, c.For, c.Launch = open.Items[row].Dir, open.Items[row].PortID, agents[choice], true
	return err
}

// agentsToOffer returns the one that was named, or else those on PATH.
func (c *continueCommand) agentsToOffer() ([]string, error) {
	if c.For != capsule.Targets()[0] {
		_, err := findLauncher(c.For)
		return []string{c.For}, err
	}
	installed := slices.DeleteFunc(hosts.Names[agent.Launcher](), func(name string) bool {
		_, err := findLauncher(name)
		return err != nil
	})
	if len(installed) == 0 {
		return nil, fmt.Errorf("found none of %s on PATH, so there is no agent to start", hostList())
	}
	return installed, nil
}

// successor returns the place of the agent to offer first: the last one at the work, or the next if a limit stopped that.
func successor(work project.Work, agents []string) int {
	last := slices.Index(agents, work.Agent)
	if work.Stopped == timeline.StoppedByLimit {
		return (last + 1) % len(agents)
	}
	return max(last, 0)
}

// preview returns the work's capsule, or why there is none.
func (c *continueCommand) preview(s *session, work project.Work) string {
	opts := s.options()
	opts.Dir, opts.Warn = work.Dir, nil // a warning would be written across the picker
	req, err := c.request()
	req.Port = work.PortID
	var e *engine.Engine
	if err == nil {
		e, err = capture.Open(opts)
	}
	if err != nil {
		return wording().Explain(err)
	}
	briefing, err := e.Capsule(s.ctx, req)
	if err != nil {
		return wording().Explain(err)
	}
	return briefing.Text
}
