// Package mcp is the front end that speaks the Model Context Protocol.
//
// The server runs outside the agent's sandbox, so nothing in it runs a recorded
// command or commits. It keeps no state: each request opens an engine of its own.
package mcp

import (
	"cmp"
	"context"
	_ "embed"
	"io"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/agent/setup"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/prose"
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
	s := &server{opts: opts, machine: machine, Server: sdk.NewServer(
		&sdk.Implementation{Name: agent.Program, Title: "Stateport", Version: version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{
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
	// author is the client's name, which is a host's if it is one that we know.
	author string

	mu       sync.Mutex
	warnings []string
}

// open begins a request. A port that it names replaces the active or latest one.
func (s *server) open(ctx context.Context, client *sdk.Implementation, meta sdk.Meta, port string) (*request, error) {
	r := &request{ctx: ctx, machine: s.machine, author: authorOf(client)}
	opts := s.opts
	opts.Author, opts.Port = r.author, cmp.Or(port, opts.Port)
	opts.Wording = wording()
	opts.Conversation, _ = meta["sessionId"].(string) // Codex gives it with each call
	opts.Warn = func(message string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings = append(r.warnings, message)
	}
	var err error
	r.Engine, err = capture.OpenInServer(opts, s.machine.Getenv)
	return r, err
}

// authorOf is never empty, since that would make what an agent writes the user's word.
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
