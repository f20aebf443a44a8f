package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stateport/stateport/internal/engine"
)

// An effect is what a tool does to the store. No tool destroys anything: a write
// only ever adds an event.
type effect bool

const (
	reads  effect = false
	writes effect = true
)

// inPort is embedded in the arguments of a tool that can name a port.
type inPort struct {
	Port string `json:"port,omitempty"`
}

func (a inPort) port() string { return a.Port }

// These name the arguments that take one of a few words.
type (
	markType   string
	recordType string
	status     string
)

// schemas replaces the inferred schemas of some types.
func schemas() map[reflect.Type]*jsonschema.Schema {
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.Number](): {Type: "number"},
		reflect.TypeFor[recordType]():  oneOf("goal", "task", "rule", "risk", "question", "map"),
		reflect.TypeFor[status]():      oneOf("todo", "in_progress", "blocked", "deferred", "done", "dropped"),
		reflect.TypeFor[markType]():    oneOf("mark", "decision", "failed", "verified", "next"),
	}
}

func oneOf(words ...string) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, word := range words {
		schema.Enum = append(schema.Enum, word)
	}
	return schema
}

// schemaOf describes the fields of Args in as few bytes as will do. If Args has
// a method offered, the schema has only the arguments that it lists.
func schemaOf[Args any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Args](&jsonschema.ForOptions{TypeSchemas: schemas()})
	if err != nil {
		panic(err) // Args is wrongly declared
	}
	if some, ok := any(*new(Args)).(interface{ offered() []string }); ok {
		schema.PropertyOrder = some.offered()
		maps.DeleteFunc(schema.Properties, func(name string, _ *jsonschema.Schema) bool { return !slices.Contains(schema.PropertyOrder, name) })
	}
	schema.AdditionalProperties = nil // refuseUnknown does its job
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some models' APIs insist
	}
	for _, property := range schema.Properties {
		// Lists and pointers are inferred to allow null, which not every model's API accepts.
		if len(property.Types) > 0 {
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
	}
	return schema
}

// refuseUnknown keeps a misnamed argument from being dropped in silence.
func refuseUnknown(arguments json.RawMessage, schema *jsonschema.Schema) error {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &given) // the SDK has checked them, if there are any
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if schema.Properties[name] == nil {
			return fmt.Errorf("there is no argument %.40q; this tool takes: %s", name, cmp.Or(strings.Join(schema.PropertyOrder, ", "), "none"))
		}
	}
	return nil
}

// addTool offers run as a tool, whose arguments are the fields of Args. Every
// word of a tool is paid for in each conversation, so descriptions are short.
func addTool[Args any](s *server, name string, does effect, description string, run func(*request, Args) (string, error)) {
	schema := schemaOf[Args]()
	// Codex calls a tool unasked only if both of these hints say false.
	hints := &sdk.ToolAnnotations{ReadOnlyHint: does == reads, DestructiveHint: new(false), OpenWorldHint: new(false)}
	tool := &sdk.Tool{Name: name, Description: description, InputSchema: schema, Annotations: hints}
	sdk.AddTool(s.Server, tool, func(ctx context.Context, call *sdk.CallToolRequest, args Args) (*sdk.CallToolResult, any, error) {
		if err := refuseUnknown(call.Params.Arguments, schema); err != nil {
			return nil, nil, err
		}
		var port string
		if named, ok := any(args).(interface{ port() string }); ok {
			port = named.port()
		}
		r, err := s.open(ctx, call.ClientInfo(), call.Params.Meta, port)
		if err != nil {
			return nil, nil, err
		}
		reply, err := run(r, args)
		if err != nil {
			reply = explain(err)
		}
		return &sdk.CallToolResult{IsError: err != nil, Content: []sdk.Content{&sdk.TextContent{Text: r.reply(reply)}}}, nil, nil
	})
}

func isEmptyProject(err error) bool {
	return errors.Is(err, engine.ErrNoStore) || errors.Is(err, engine.ErrNoPort)
}
