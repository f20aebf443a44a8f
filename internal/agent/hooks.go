package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Hooks is a host that runs "stateport hook".
type Hooks interface {
	// Decode says what a payload means. A payload of a shape that it does not know
	// must not be guessed at: its moment is Other, or its command has no status.
	Decode(payload lazyjson.Object) (Event, error)
	// Answer spells a message as the host reads it from a hook's output.
	Answer(event Event, message Message) []byte
}

// Message is what a hook says. Either part may be empty.
type Message struct {
	// Text is added to the model's context.
	Text string
	// Line is shown to the person, and never reaches the model.
	Line string
}

// Locator is a host whose payloads do not all name the transcript.
type Locator interface {
	// Locate returns the transcript of a conversation, or "".
	Locate(user User, session string) string
}

// HookSharer is a host that also runs the hooks that were set up for another.
type HookSharer interface {
	// Sent reports whether a payload for the hook of the host with that name came from this one.
	Sent(name string, payload lazyjson.Object) bool
}

// ErrOtherClient is returned for a payload from a client that ran a host's hooks and is not that host.
var ErrOtherClient = errors.New("the payload is from another client")

// Moment is the point in a conversation at which a hook runs.
type Moment int

// The moments that Stateport acts on, and Other for the rest.
const (
	Other Moment = iota
	Started
	Resumed
	LostContext // the context is compacted or cleared
	Prompted
	BeforeCommand
	AfterCommand
	AfterRead
	AfterEdit
	TurnEnded
)

// Event is one run of a hook, in terms that fit every host. Name and Session are required.
type Event struct {
	Name       string // the host's own name for it
	Moment     Moment
	Session    string
	Transcript string
	Dir        string
	Instance   string // distinguishes this prompt or call from an identical one, if the host gives an id or a time
	Subagent   bool   // it comes from an agent that the conversation spawned
	TakesText  bool   // the host gives this hook's Message.Text to the model
	ShowsLine  bool   // the host shows this hook's Message.Line to the person

	Text    string   // the prompt, or the turn's last reply
	Ending  Ending   // how the turn ended
	Limit   *Limit   // the limit that ended it, if only the hook tells of that
	Key     string   // the tool call's Fact.Key, where the host tells it
	Command Command  // the command about to run, or just run
	Files   []string // the files read or edited
}

// BeforeTool makes the event that of a tool call which is about to run.
func (e *Event) BeforeTool(call Fact) {
	if call.Kind == Ran {
		e.Moment, e.Command = BeforeCommand, call.Command
	}
}

// AfterTool makes the event that of a tool call which has ended. A command
// counts even if it did not succeed, and the caller then adds its result.
func (e *Event) AfterTool(call Fact, succeeded bool) {
	e.TakesText = true
	switch {
	case call.Kind == Ran:
		e.Moment, e.Command = AfterCommand, call.Command
	case call.Kind == Viewed && succeeded:
		e.Moment, e.Files = AfterRead, call.Files
	case call.Kind == Edited && succeeded:
		e.Moment, e.Files = AfterEdit, call.Files
	}
}

// Payload splits a hook's standard input into its fields. It is nil unless that is a JSON object.
func Payload(input []byte) lazyjson.Object { return lazyjson.Value(withoutBOM(input)).Object() }

// Decode returns the event of a hook's standard input, with its texts abridged and its paths made absolute.
func Decode(host Host, input []byte) (Event, error) {
	hooks, ok := host.(Hooks)
	if !ok {
		return Event{}, ErrOtherClient
	}
	event, err := hooks.Decode(Payload(input))
	if err == nil && (event.Name == "" || event.Session == "") {
		err = errors.New("the input is not a JSON object that names an event and a conversation")
	}
	event.Text, event.Command.Output = Abridged(event.Text), AbridgedTo(event.Command.Output, OutputSize)
	event.Command.Dir = Resolve(event.Dir, event.Command.Dir)
	for i, file := range event.Files {
		event.Files[i] = Resolve(event.Dir, file)
	}
	return event, err
}

// Answer is [Hooks.Answer] for any host. It leaves out each part that would not reach its reader, and is empty if none would.
func Answer(host Host, event Event, message Message) []byte {
	if !event.TakesText {
		message.Text = ""
	}
	if !event.ShowsLine {
		message.Line = ""
	}
	if hooks, ok := host.(Hooks); ok && message != (Message{}) {
		return append(hooks.Answer(event, message), '\n')
	}
	return nil
}

// CommonFields reads the fields that most hosts have taken over from Claude Code.
func CommonFields(payload lazyjson.Object) Event {
	event := Event{
		Name:       payload.Text("hook_event_name"),
		Session:    payload.Text("session_id"),
		Transcript: payload.Text("transcript_path"),
		Dir:        payload.Text("cwd"),
		Subagent:   payload.Text("agent_id") != "",
		Key:        payload.Text("tool_use_id"),
	}
	event.Instance = cmp.Or(event.Key, payload.Text("prompt_id"), payload.Text("turn_id"), payload.Text("timestamp"))
	return event
}

// Answer implements [Hooks].
func (p Profile) Answer(event Event, message Message) []byte {
	type nested struct {
		Event string `json:"hookEventName"`
		Text  string `json:"additionalContext"`
	}
	answer := struct {
		Nested nested `json:"hookSpecificOutput,omitzero"`
		Text   string `json:"additionalContext,omitempty"`
		Line   string `json:"systemMessage,omitempty"`
	}{Line: message.Line}
	if p.FlatAnswers {
		answer.Text = message.Text
	} else if message.Text != "" {
		answer.Nested = nested{event.Name, message.Text}
	}
	output, _ := json.Marshal(answer) // strings always encode
	return output
}

// StartMoment tells the kinds of start apart by the payload's source.
func StartMoment(source string) Moment {
	switch source {
	case "resume":
		return Resumed
	case "clear", "compact":
		return LostContext
	}
	return Started
}

// Resolve returns the path that an agent working in dir means by path.
func Resolve(dir, path string) string {
	if dir == "" || filepath.IsAbs(path) || path != "" && path[0] == '/' {
		return path
	}
	return filepath.Join(dir, path)
}
