// Package mcp is the front end that speaks the Model Context Protocol.
//
// The server runs outside the agent's sandbox, so nothing in it runs a recorded
// command or commits. It keeps no state: each request opens an engine of its own.
package mcp

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/config/projects"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/git"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
)

// instructions are all that some hosts show the model before it looks for a tool.
//
//go:embed instructions.md
var instructions string

// maxReply has room for a record whose text is as long as can be.
const maxReply = engine.MaxText + 16<<10

type server struct {
	*sdk.Server
	opts    engine.Options
	machine setup.Machine
}

// Serve answers one client until it leaves. Only the protocol is written to out.
func Serve(ctx context.Context, opts engine.Options, machine setup.Machine, version string, in io.Reader, out io.Writer) error {
	told := instructions
	if whyNotHere(opts, machine) != nil {
		told = "Stateport does not record in this folder, so its tools are of no use here."
	}
	s := &server{opts: opts, machine: machine, Server: sdk.NewServer(
		&sdk.Implementation{Name: agent.Program, Title: "Stateport", Version: version},
		&sdk.ServerOptions{Instructions: told, Capabilities: &sdk.ServerCapabilities{
			// The lists never change, so there is nothing to announce.
			Tools: &sdk.ToolCapabilities{}, Resources: &sdk.ResourceCapabilities{}, Prompts: &sdk.PromptCapabilities{},
		}},
	)}
	s.addPortTools()
	s.addRecordTools()
	s.addResources()
	s.addPrompts()
	return s.Run(ctx, transport{in, out})
}

// A request is one call from the client, with the engine that serves it.
type request struct {
	*engine.Engine
	ctx     context.Context
	machine setup.Machine

	mu       sync.Mutex
	warnings []string
}

// open begins a request. A port that it names replaces the active or latest one.
func (s *server) open(ctx context.Context, client *sdk.Implementation, meta sdk.Meta, portName string) (*request, error) {
	r := &request{ctx: ctx, machine: s.machine}
	opts := s.opts
	opts.Author, opts.Port = authorOf(client), cmp.Or(portName, opts.Port)
	opts.Wording = wording()
	opts.Conversation, _ = meta["sessionId"].(string) // Codex gives it with each call
	opts.Warn = func(message string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings = append(r.warnings, message)
	}
	if err := whyNotHere(opts, s.machine); err != nil {
		return nil, err
	}
	var err error
	r.Engine, err = capture.OpenInServer(opts, s.machine.Getenv)
	return r, err
}

// whyNotHere returns why no tool may act in a folder, or nil. A server that is registered
// everywhere also starts in folders that are no project, where a tool must not make a store.
func whyNotHere(opts engine.Options, machine setup.Machine) error {
	dir, _ := filepath.Abs(opts.Dir) // opening the engine says what is wrong with the folder
	store, err := port.Find(dir)
	if err != nil || opts.Store != "" {
		return nil
	}
	switch user, repo := machine.User(), git.At(store.Root()); {
	case projects.IsLeftOut(repo):
		return projects.ErrLeftOut
	case !store.Exists() && user.RecordsEverywhere() && !user.Covers(repo):
		return errors.New("this folder is not one of the user's recorded projects, so Stateport keeps nothing here")
	}
	return nil
}

// authorOf returns the client's name, which is a host's if it is one that we know. It is
// never empty, since that would make what an agent writes the user's word.
func authorOf(client *sdk.Implementation) string {
	var name string
	if client != nil {
		name = strings.ToLower(client.Name)
	}
	for _, host := range hosts.With[agent.MCPClient]() {
		if host.Ability.IsClient(name) {
			return host.Name()
		}
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name = strings.Join(words, "-")
	return cmp.Or(name[:min(len(name), 40)], "agent")
}

// reply bounds an answer, which a goal with many tasks would not be, and adds the warnings.
func (r *request) reply(answer string) string {
	if len(answer) > maxReply {
		answer = prose.Clip(answer, maxReply) + "\nThe rest is cut. The command of the same name prints all of it."
	}
	return r.withWarnings(answer)
}

// withWarnings adds to a reply what went wrong without failing the request.
func (r *request) withWarnings(reply string) string {
	const most = 5
	lines := []string{strings.TrimRight(reply, "\n")}
	for _, warning := range r.warnings[:min(len(r.warnings), most)] {
		lines = append(lines, "Warning: "+prose.Text(warning))
	}
	if len(r.warnings) > most {
		lines = append(lines, prose.Count(len(r.warnings)-most, "more warning")+"; the doctor tool lists them.")
	}
	return strings.Join(lines, "\n")
}
