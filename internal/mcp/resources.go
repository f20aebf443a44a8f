package mcp

import (
	"context"
	"errors"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stateport/stateport/internal/page/dashboard"
)

const (
	scheme = "stateport://"

	markdown  = "text/markdown"
	plainText = "text/plain"
	html      = "text/html"
)

// A resource is an answer with an address. Its path may have one {port} or {id}.
type resource struct {
	name, path, mime, description string
	read                          func(r *request, id string) (string, error)
}

func (s *server) addResources() {
	for _, res := range []resource{
		{"capsule", "capsule", markdown, "What the next agent should be told.", with((*request).capsule, capsuleArgs{})},
		{"timeline", "timeline", markdown, "The latest events of this worktree's port.", with((*request).timeline, timelineArgs{})},
		{"status", "status", plainText, "Where the project stands.", with((*request).status, noArgs{})},
		{"tasks", "tasks", plainText, "The open tasks.", with((*request).list, listArgs{Type: "tasks", Limit: maxItems})},
		{"ports", "ports", plainText, "The latest ports.", with((*request).list, listArgs{Type: "ports"})},
		{"history", "history", markdown, "The latest marks and changes to records, from every port.", with((*request).history, noArgs{})},
		{"doctor", "doctor", plainText, "What is wrong with the store, the hooks and the records.", with((*request).doctor, noArgs{})},
		{"dashboard", "dashboard", html, "The whole project on one page, for a person to look at.", func(r *request, _ string) (string, error) {
			return dashboard.Page(r.ctx, r.Engine, r.machine)
		}},
		{"port-capsule", "ports/{port}/capsule", markdown, "The capsule of a port.", with((*request).capsule, capsuleArgs{})},
		{"port-timeline", "ports/{port}/timeline", markdown, "The latest events of a port.", with((*request).timeline, timelineArgs{})},
		{"record", "records/{id}", plainText, "One record with its history, or one event.", func(r *request, id string) (string, error) {
			return r.show(showArgs{ID: id})
		}},
	} {
		if uri := scheme + res.path; strings.Contains(uri, "{") {
			s.AddResourceTemplate(&sdk.ResourceTemplate{Name: res.name, URITemplate: uri, MIMEType: res.mime, Description: res.description}, s.reader(res))
		} else {
			s.AddResource(&sdk.Resource{Name: res.name, URI: uri, MIMEType: res.mime, Description: res.description}, s.reader(res))
		}
	}
}

// with reads a resource by calling a tool with fixed arguments.
func with[Args any](run func(*request, Args) (string, error), args Args) func(*request, string) (string, error) {
	return func(r *request, _ string) (string, error) { return run(r, args) }
}

func (s *server) reader(res resource) sdk.ResourceHandler {
	return func(ctx context.Context, call *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		before, variable, _ := strings.Cut(res.path, "{")
		variable, after, _ := strings.Cut(variable, "}")
		given := map[string]string{variable: strings.TrimSuffix(strings.TrimPrefix(call.Params.URI, scheme+before), after)}
		r, err := s.open(ctx, call.ClientInfo(), call.Params.Meta, given["port"])
		if err != nil {
			return nil, err
		}
		content, err := res.read(r, given["id"])
		switch {
		case isEmptyProject(err):
			content = explain(err) // a resource that is listed can always be read
		case err != nil:
			return nil, errors.New(explain(err))
		case res.mime != html:
			content = r.reply(content)
		}
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: call.Params.URI, MIMEType: res.mime, Text: content}}}, nil
	}
}
