package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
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

// object is a JSON object: what a hook is sent, or a line of the transcript.
type object map[string]any

// open begins a new conversation.
func (a *agent) open() {
	a.session, a.records = rand.Text(), nil
	a.callHook("SessionStart", object{})
}

func (a *agent) transcript() string { return filepath.Join(a.scratch, a.session+".jsonl") }

// hear returns what the model is told with the prompt.
func (a *agent) hear(prompt string) string {
	told := a.callHook("UserPromptSubmit", object{"prompt": prompt})
	a.log(object{"type": "user"}, prompt)
	return told
}

// say is for words in mid-turn, which no hook is told.
func (a *agent) say(text string) { a.log(object{"type": "assistant"}, text) }

func (a *agent) reply(text string) {
	a.say(text)
	a.callHook("Stop", object{"last_assistant_message": text})
}

// hitLimit ends the conversation. No hook runs, so only the transcript shows it.
func (a *agent) hitLimit() {
	a.log(object{"type": "assistant", "isApiErrorMessage": true, "error": "rate_limit"}, "Usage limit reached.")
}

func (a *agent) edit(name, content string) {
	a.write(name, content)
	a.callHook("PostToolUse", object{"tool_name": "Write", "tool_use_id": rand.Text(), "tool_input": object{"file_path": filepath.Join(a.dir, name)}})
}

// run runs a program, and reports it as a shell line that ends in a pipe and so succeeds.
func (a *agent) run(line, program string, args ...string) {
	call := object{"tool_name": "Bash", "tool_use_id": rand.Text(), "tool_input": object{"command": line}}
	a.callHook("PreToolUse", call)
	output, err := a.command(program, args...).CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); !failed {
		a.fail(err)
	}
	call["tool_response"] = object{"stdout": string(output), "stderr": ""}
	a.callHook("PostToolUse", call)
}

func (a *agent) callHook(event string, payload object) (told string) {
	maps.Copy(payload, object{"hook_event_name": event, "session_id": a.session, "cwd": a.dir, "transcript_path": a.transcript()})
	input, err := json.Marshal(payload)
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

func (a *agent) log(record object, text string) {
	maps.Copy(record, object{"uuid": rand.Text(), "sessionId": a.session, "cwd": a.dir, "timestamp": time.Now()})
	record["message"] = object{"role": record["type"], "content": text}
	line, err := json.Marshal(record)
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
