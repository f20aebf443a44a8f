package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
	"github.com/stateport/stateport/timeline"
)

// completeCommand is the hidden command that the completion scripts call:
//
//	stateport __complete WORD... =PARTIAL
//
// The "=" keeps PowerShell from dropping an empty word. The answer is a value,
// a tab and a description on each line, or one of the requests below.
const completeCommand = "__complete"

// These ask the shell to complete the word itself.
const (
	wantFiles   = ":files"
	wantFolders = ":folders"
)

// mostOffers bounds one answer. A longer prefix reaches the rest.
const mostOffers = 200

type offer struct{ value, description string }

// complete never fails or warns: a shell has nowhere to show that.
func (s *session) complete(words []string) error {
	if len(words) == 0 {
		return usagef("%s is for the scripts of: stateport completion SHELL", completeCommand)
	}
	words, partial := words[:len(words)-1], strings.TrimPrefix(words[len(words)-1], "=")
	line, err := readLine(words)
	if err != nil {
		return nil
	}
	offers, given := s.offers(line, partial), 0
	for _, o := range offers {
		if o.value == wantFiles || o.value == wantFolders {
			s.printf("%s", o.value)
		} else if given < mostOffers && strings.HasPrefix(o.value, strings.ToLower(partial)) && term.Line(o.value) == o.value {
			s.printf("%s\t%s", o.value, term.Line(prose.Clip(o.description, 70)))
			given++
		}
	}
	return nil
}

func (s *session) offers(line *commandLine, partial string) (offers []offer) {
	name, value, joined := strings.Cut(partial, "=")
	switch flag := line.flag(name); {
	case line.awaiting != nil:
		return s.values(line, line.awaiting.Value, partial)
	case !line.literal && joined && flag != nil:
		for _, o := range s.values(line, flag.Value, value) {
			if o.value != wantFiles && o.value != wantFolders {
				o.value = name + "=" + o.value
			}
			offers = append(offers, o)
		}
	case !line.literal && strings.HasPrefix(partial, "-"):
		for _, flag := range line.knownFlags() {
			if !flag.Hidden {
				offers = append(offers, offer{"--" + flag.Name, valueHelp(flag.Value)})
			}
		}
		offers = append(offers, offer{"--help", "Show the help."})
	case line.command == nil:
		for _, c := range commands() {
			offers = append(offers, offer{c.name, c.help})
		}
	case line.nextArgument() != nil:
		return s.values(line, line.nextArgument(), partial)
	}
	return offers
}

// values goes by the word that stands for the value in the help.
func (s *session) values(line *commandLine, of *kong.Value, partial string) []offer {
	if of.Enum != "" {
		return plainOffers(choices(of))
	}
	kind := placeholder(of)
	switch kind {
	case "DIR":
		return []offer{{value: wantFolders}}
	case "PATH", "COMMAND", "REMOTE|FILE":
		return []offer{{value: wantFiles}}
	case "AGENT":
		return plainOffers(append(hosts.Names[agent.Installer](), setup.AgentsFile{}.Name()))
	case "TYPE":
		if line.command.name == "list" {
			return plainOffers(strings.Fields("ports goals tasks rules risks questions maps decisions failures notes checks"))
		}
		return plainOffers(eventTypes())
	case "STATUS":
		return plainOffers([]timeline.Status{timeline.Open, timeline.Todo, timeline.InProgress, timeline.Blocked, timeline.Deferred, timeline.Done, timeline.Dropped})
	case "PORT", "PORT[:EVENT]", "EVENT", "ID", "ID|PATH", "TASK", "GOAL":
		offers := s.recorded(line, kind, partial)
		if kind == "ID|PATH" && !slices.ContainsFunc(offers, func(o offer) bool { return strings.HasPrefix(o.value, partial) }) {
			return []offer{{value: wantFiles}}
		}
		return offers
	}
	return nil
}

func plainOffers[T ~string](values []T) (offers []offer) {
	for _, value := range values {
		offers = append(offers, offer{value: string(value)})
	}
	return offers
}

// recorded offers the ids in the store that the line points to.
func (s *session) recorded(line *commandLine, kind, partial string) (offers []offer) {
	s.globals = line.globals
	options := s.options()
	// The shell has not expanded what was typed.
	if rest, ok := strings.CutPrefix(options.Dir, "~/"); ok {
		home, _ := os.UserHomeDir() // without one there is nothing to offer
		options.Dir = home + "/" + rest
	}
	options.Warn = nil
	e, err := capture.Open(options)
	if err != nil {
		return nil
	}
	portName, _, withEvent := strings.Cut(partial, ":")
	history, err := e.Read(engine.Scope{Ports: []string{portName, line.portArgument()}})
	if err != nil {
		return nil
	}
	switch {
	case kind == "PORT[:EVENT]" && withEvent:
		p, _ := e.Port(history, portName) // nil offers nothing
		return eventOffers(p, func(event *timeline.Event) string { return portName + ":" + event.EventID })
	case strings.HasPrefix(kind, "PORT"):
		return portOffers(history)
	case kind == "TASK" || kind == "GOAL":
		return recordOffers(history.Fold(timeline.View{}).Open(timeline.Type(strings.ToLower(kind))))
	}
	p, _ := e.Port(history, line.portArgument()) // nil offers nothing
	if kind == "EVENT" || strings.HasPrefix(strings.ToLower(partial), "evt") {
		return eventOffers(p, func(event *timeline.Event) string { return event.EventID })
	}
	offers = recordOffers(history.Fold(timeline.View{}).Records)
	return append(offers, eventOffers(p, func(event *timeline.Event) string {
		if event.Type.IsMark() {
			return event.ID
		}
		return ""
	})...)
}

// portArgument returns the PORT that the line has named, or "".
func (l *commandLine) portArgument() string {
	if len(l.arguments) > 0 && placeholder(l.command.node.Positional[0]) == "PORT" {
		return l.arguments[0]
	}
	return ""
}

func portOffers(history *timeline.History) []offer {
	offers := []offer{{"latest", "The active port, or else the newest."}}
	for _, p := range history.Ports() {
		if !p.Notes {
			offers = append(offers, offer{p.ID, p.Title})
		}
	}
	return offers
}

// eventOffers offers a port's events, newest first, but for those that name calls "".
func eventOffers(p *timeline.Port, name func(*timeline.Event) string) (offers []offer) {
	if p == nil {
		return nil
	}
	for _, event := range slices.Backward(p.Events) {
		if value := name(event); value != "" {
			offers = append(offers, offer{value, fmt.Sprintf("%s: %s", event.Type, event.Text)})
		}
	}
	return offers
}

func recordOffers(records []*timeline.Record) (offers []offer) {
	for _, r := range slices.Backward(records) {
		offers = append(offers, offer{r.Event.ID, fmt.Sprintf("%s, %s: %s", r.Event.Type, r.Status, r.Text)})
	}
	return offers
}
