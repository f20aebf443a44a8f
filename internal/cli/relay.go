package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/heartbeat"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/relay"
	"github.com/stateport/stateport/internal/sys/process"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/port"
)

// abandonCommand is run for a relay that was killed, and ends its agent.
const abandonCommand = "__abandon"

type relayCommand struct {
	Agent  []string `arg:"" help:"The agents, in order: ${hosts}. Quote one together with its own flags: \"codex --full-auto\"."`
	Prompt *string  `placeholder:"TEXT" help:"Run them headless on this request until one finishes; - reads standard input."`
	Wait   bool     `help:"With all of them spent, wait up to 24 hours for the first that is back."`
}

func (c *relayCommand) Run(s *session) (err error) {
	switch {
	case !process.HasTrees:
		return errors.New("relay needs Linux or macOS, where it can end all that an agent started; run it in WSL, or hand over with: stateport continue --for AGENT --launch")
	case s.Store != "" || s.Port != "":
		return usagef("a relay follows its agents' own conversations; leave out --store and --port")
	case s.JSON && c.Prompt == nil:
		return usagef("--json needs --prompt: at the terminal a relay has no result to print")
	}
	r := &relay.Relay{Wait: c.Wait, Options: s.options(), Getenv: s.Getenv, Streams: process.Streams{In: s.Stdin, Out: s.Stdout, Err: s.Stderr}}
	if s.JSON {
		r.Streams.Out = s.Stderr
	}
	if c.Prompt != nil {
		if r.Prompt, err = s.text([]string{*c.Prompt}); err != nil {
			return err
		}
	}
	if r.Agents, err = c.agents(s); err != nil {
		return err
	}
	if err := checkConnected(s, r.Agents); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	r.OnDeath, r.Options.Port = []string{self, abandonCommand}, ""

	outcome, err := r.Run(s.ctx)
	if c.Prompt != nil && outcome.Turns != nil {
		outcome.Checks = orEmpty(outcome.Checks)
		err = errors.Join(err, s.result(outcome, func() { s.printOutcome(outcome) }))
	}
	if err != nil {
		return err
	}
	return s.exitAs(outcome.Turns[len(outcome.Turns)-1].Status, nil)
}

func (c *relayCommand) agents(s *session) (agents []relay.Agent, err error) {
	names := hosts.Names[agent.Launcher]()
	for i, given := range c.Agent {
		words, err := shell.Fields(given, s.Getenv)
		if err != nil || len(words) == 0 {
			return nil, usagef("%q is not an agent's name and flags as a shell would read them; quote a value that holds spaces or brackets", prose.Clip(given, 80))
		}
		host, known := hosts.Named(words[0])
		hider, mayHide := host.(agent.LimitHider)
		switch {
		case !known:
			return nil, usagef("there is no agent named %q%s\nIt is one of: %s", prose.Clip(words[0], 80), prose.Suggest(words[0], names), strings.Join(names, ", "))
		case slices.ContainsFunc(agents, func(a relay.Agent) bool { return a.Host == host }):
			return nil, usagef("%s is named twice; a relay comes back to an agent by itself, and does not change accounts", host.Name())
		case mayHide && hider.HidesLimit(c.Prompt != nil) && i < len(c.Agent)-1:
			return nil, usagef("%s gives no sign of its limit at the terminal, so nothing could follow it; name it last, or add --prompt", host.Title())
		}
		agents = append(agents, relay.Agent{Host: host, Flags: words[1:]})
	}
	for i, a := range agents {
		if agents[i].Program, err = exec.LookPath(a.Host.Name()); err != nil {
			return nil, fmt.Errorf("%s is not on PATH; install it, or leave it out", a.Host.Name())
		}
	}
	return agents, nil
}

// checkConnected refuses agents whose work would not be recorded, since nothing could then be handed on.
func checkConnected(s *session, agents []relay.Agent) error {
	if s.Getenv("STATEPORT_OFF") == "1" {
		return errors.New("STATEPORT_OFF turns the hooks off, and a relay needs them")
	}
	e, err := s.engine()
	if err != nil {
		return err
	}
	if projects.IsLeftOut(e.Repo) {
		return errLeftOut
	}
	if user := projects.Of(s.Getenv); user.RecordsEverywhere() { // as the first prompt would
		if _, err := user.Begin(s.ctx, e.Store, e.Repo); err != nil {
			return err
		}
	}
	m, root := s.machine(), e.Store.Root()
	records := e.Store.Exists() && e.Store.Trusts(port.Cache)
	var missing []string
	for _, a := range agents {
		if file := m.HooksDisabledIn(a.Host.Name(), root); file != "" {
			return fmt.Errorf("disableAllHooks in %s turns the hooks of %s off, and a relay needs them", shown(file), a.Host.Title())
		}
		if beat, _ := heartbeat.Last(e.Store, a.Host.Name()); !records || !m.HasHooks(a.Host, root) && beat.Through == "" {
			missing = append(missing, a.Host.Name())
		}
	}
	if missing != nil {
		return fmt.Errorf("this project is not set up for %s; run: stateport setup %s", strings.Join(missing, " or "), strings.Join(missing, " "))
	}
	return nil
}

func (s *session) printOutcome(outcome relay.Outcome) {
	var rows [][]term.Cell
	for _, turn := range outcome.Turns {
		ending := term.Cell{Text: "finished", Colour: term.Green}
		if turn.Limited {
			ending = term.Cell{Text: "met its limit", Colour: term.Yellow}
		} else if turn.Status != 0 {
			ending = term.Cell{Text: fmt.Sprint("exited ", turn.Status), Colour: term.Red}
		}
		var did []string
		if turn.Edited != nil {
			did = append(did, "edited "+term.Line(prose.List(turn.Edited, 4)))
		}
		if turn.Commands > 0 {
			did = append(did, "ran "+prose.Count(turn.Commands, "command"))
		}
		rows = append(rows, []term.Cell{{Text: turn.Agent}, {Text: prose.Span(turn.Ended.Sub(turn.Started))}, ending, {Text: strings.Join(did, "; ")}})
	}
	s.printf("")
	s.out.Table(rows)
	if outcome.PortID == "" {
		return
	}
	s.printf("")
	if s.checkTable(outcome.Checks); len(outcome.Checks) == 0 {
		s.printf("No check was run.")
	}
	s.printf("\nSee it all with: stateport room %s --open", outcome.PortID)
}
