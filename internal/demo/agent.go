package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/stateport/stateport/internal/hook"
)

// agent does what Claude Code does around a model: it calls the hook and writes a transcript.
type agent struct {
	ctx context.Context
	// scratch holds the project, which is in dir, and the transcripts.
	scratch, dir string
	// session is the id of the present conversation, and records its transcript.
	session string
	records []byte
	// err holds whatever has gone wrong so far.
	err error
}

// payload is what a hook is sent.
type payload struct {
	Event      string      `json:"hook_event_name"`
	Session    string      `json:"session_id"`
	Dir        string      `json:"cwd"`
	Transcript string      `json:"transcript_path"`
	Prompt     string      `json:"prompt,omitempty"`
	Reply      string      `json:"last_assistant_message,omitempty"`
	Tool       string      `json:"tool_name,omitempty"`
	CallID     string      `json:"tool_use_id,omitempty"`
	Input      *toolInput  `json:"tool_input,omitempty"`
	Output     *toolOutput `json:"tool_response,omitempty"`
}

type toolInput struct {
	Command string `json:"command,omitempty"`
	File    string `json:"file_path,omitempty"`
}

type toolOutput struct {
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

// record is one line of the transcript.
type record struct {
	Type    string    `json:"type"`
	ID      string    `json:"uuid"`
	Session string    `json:"sessionId"`
	Dir     string    `json:"cwd"`
	Time    time.Time `json:"timestamp"`
	Message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"message"`
	IsError bool   `json:"isApiErrorMessage,omitempty"`
	Error   string `json:"error,omitempty"`
}

// open begins a new conversation.
func (a *agent) open() {
	a.session, a.records = rand.Text(), nil
	a.callHook(payload{Event: "SessionStart"})
}

func (a *agent) transcript() string { return filepath.Join(a.scratch, a.session+".jsonl") }

// hear returns what the model is told with the prompt.
func (a *agent) hear(prompt string) string {
	told := a.callHook(payload{Event: "UserPromptSubmit", Prompt: prompt})
	a.log(record{Type: "user"}, prompt)
	return told
}

// say is for words in mid-turn, which no hook is told.
func (a *agent) say(text string) { a.log(record{Type: "assistant"}, text) }

func (a *agent) reply(text string) {
	a.say(text)
	a.callHook(payload{Event: "Stop", Reply: text})
}

// hitLimit ends the conversation. No hook runs, so only the transcript shows it.
func (a *agent) hitLimit() {
	a.log(record{Type: "assistant", IsError: true, Error: "rate_limit"}, "Usage limit reached.")
}

func (a *agent) edit(name, content string) {
	a.write(name, content)
	a.callHook(payload{Event: "PostToolUse", Tool: "Write", CallID: rand.Text(), Input: &toolInput{File: filepath.Join(a.dir, name)}})
}

// run runs a program, and reports it as a shell line that ends in a pipe and so succeeds.
func (a *agent) run(line, program string, args ...string) {
	call := payload{Event: "PreToolUse", Tool: "Bash", CallID: rand.Text(), Input: &toolInput{Command: line}}
	a.callHook(call)
	output, err := a.command(program, args...).CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); !failed {
		a.fail(err)
	}
	call.Event, call.Output = "PostToolUse", &toolOutput{Stdout: string(output)}
	a.callHook(call)
}

func (a *agent) callHook(p payload) (told string) {
	p.Session, p.Dir, p.Transcript = a.session, a.dir, a.transcript()
	input, err := json.Marshal(p)
	a.fail(err)
	var output bytes.Buffer
	hook.Main(a.ctx, []string{"claude"}, hook.System{Stdin: bytes.NewReader(input), Stdout: &output, Getenv: noEnvironment, Now: time.Now})
	var answer struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}
	if output.Len() > 0 {
		a.fail(json.Unmarshal(output.Bytes(), &answer))
	}
	return answer.HookSpecificOutput.AdditionalContext
}

func (a *agent) log(r record, text string) {
	r.ID, r.Session, r.Dir, r.Time = rand.Text(), a.session, a.dir, time.Now()
	r.Message.Role, r.Message.Content = r.Type, text
	line, err := json.Marshal(r)
	a.records = append(append(a.records, line...), '\n')
	a.fail(err, os.WriteFile(a.transcript(), a.records, 0o600))
}

func (a *agent) write(name, content string) {
	path := filepath.Join(a.dir, name)
	a.fail(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

// command runs in the project, without the user's git settings, which may sign commits or run hooks.
func (a *agent) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(a.ctx, program, args...)
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GOWORK=off")
	return cmd
}

func (a *agent) fail(errs ...error) { a.err = errors.Join(append(errs, a.err)...) }
