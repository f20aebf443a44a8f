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
	// Answer returns the output that adds text to the model's context.
	Answer(event Event, text string) []byte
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
	TakesText  bool   // the host shows this hook's output to the model; if not, Answer is never called

	Text    string   // the prompt, or the turn's last reply
	Ending  Ending   // how the turn ended
	Key     string   // the tool call's Fact.Key, where the host tells it
	Command Command  // the command about to run, or just run
	Files   []string // the files read or edited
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

// Answer is [Hooks.Answer] for any host. It is empty if the text would not reach the model.
func Answer(host Host, event Event, text string) []byte {
	if hooks, ok := host.(Hooks); ok && text != "" && event.TakesText {
		return append(hooks.Answer(event, text), '\n')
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

type additionalContext struct {
	Event string `json:"hookEventName,omitempty"`
	Text  string `json:"additionalContext"`
}

// FlatAnswer gives text as additionalContext, at the top of an object.
func FlatAnswer(text string) []byte {
	answer, _ := json.Marshal(additionalContext{Text: text}) // strings always encode
	return answer
}

// NestedAnswer gives text as additionalContext inside hookSpecificOutput, as Claude Code takes it.
func NestedAnswer(event Event, text string) []byte {
	answer, _ := json.Marshal(struct { // strings always encode
		Output additionalContext `json:"hookSpecificOutput"`
	}{additionalContext{event.Name, text}})
	return answer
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
