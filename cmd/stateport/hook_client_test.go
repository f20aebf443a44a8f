package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stateport/stateport/timeline"
)

// recordings holds payloads and transcripts of the real clients, made in this folder.
const (
	recordings  = "../../testdata/hosts"
	recordedDir = "/home/dev/shop"
)

var hostNames = []string{"claude", "codex", "gemini"}

// object is a JSON object to write.
type object map[string]any

// hookedWorkspace has a store and no port, as setup leaves it.
func hookedWorkspace(t testing.TB) *workspace {
	t.Helper()
	w := newWorkspace(t)
	w.dir, _ = filepath.EvalSymlinks(w.dir)
	w.stateport("setup", "codex")
	return w
}

// chat is one conversation of a client. What it writes in its transcript is in Claude Code's format.
type chat struct {
	*workspace
	host, id, cwd, transcript string
	user                      *syscall.SysProcAttr
	// shown has each line that its hooks showed the person.
	shown []string
}

func (w *workspace) chat(host string) *chat {
	id := rand.Text()
	return &chat{workspace: w, host: host, id: id, cwd: w.dir, transcript: filepath.Join(w.t.TempDir(), id+".jsonl")}
}

func marshal(value any) []byte {
	data, _ := json.Marshal(value) // tests give it only what encodes
	return data
}

func (c *chat) payload(event string, fields object) []byte {
	payload := object{"session_id": c.id, "cwd": c.cwd, "transcript_path": c.transcript, "hook_event_name": event}
	maps.Copy(payload, fields)
	return marshal(payload)
}

func (c *chat) hook(event string, fields object) string {
	c.t.Helper()
	return c.send(c.payload(event, fields))
}

// send runs the hook, holds it to the protocol, and returns what the model is told.
func (c *chat) send(payload []byte, flags ...string) string {
	c.t.Helper()
	cmd := c.command(program, append([]string{"hook", c.host}, flags...)...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = bytes.NewReader(payload), &stderr, c.user
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		c.t.Errorf("the hook ended with %v and said %q", err, &stderr)
	}
	if len(out) == 0 {
		return ""
	}
	var answer struct {
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
		SystemMessage      string
	}
	decoder := json.NewDecoder(bytes.NewReader(out))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&answer)
	said := answer.HookSpecificOutput
	if answer.SystemMessage != "" {
		c.shown = append(c.shown, answer.SystemMessage)
	}
	misnamed := said.AdditionalContext != "" && !bytes.Contains(payload, marshal(said.HookEventName))
	if _, end := decoder.Token(); err != nil || end != io.EOF || misnamed || len(said.AdditionalContext) >= 9000 {
		c.t.Errorf("the hook broke the protocol (%v): %s", err, out)
	}
	return said.AdditionalContext
}

// recorded returns a recorded file, moved to this conversation's folder.
func (c *chat) recorded(name string) []byte {
	c.t.Helper()
	data, err := os.ReadFile(filepath.Join(recordings, c.host, name))
	must(c.t, err)
	return bytes.ReplaceAll(data, []byte(recordedDir), []byte(filepath.ToSlash(c.cwd)))
}

// replay sends a recorded payload as part of this conversation.
func (c *chat) replay(name string) string {
	c.t.Helper()
	var fields object
	must(c.t, json.Unmarshal(c.recorded("hooks/"+name+".json"), &fields))
	fields["session_id"], fields["transcript_path"] = c.id, c.transcript
	return c.send(marshal(fields))
}

func (c *chat) append(data []byte) {
	c.t.Helper()
	file, err := os.OpenFile(c.transcript, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		defer file.Close()
		_, err = file.Write(data)
	}
	must(c.t, err)
}

// log writes a message in the transcript, and tells no hook.
func (c *chat) log(role string, content any) { c.append(c.message(role, content)) }

func (c *chat) message(role string, content any) []byte {
	return append(marshal(object{
		"type": role, "uuid": rand.Text(), "sessionId": c.id, "cwd": c.cwd,
		"timestamp": time.Now().UTC(), "message": object{"role": role, "content": content},
	}), '\n')
}

func (c *chat) logCall(tool string, input object) (id string) {
	id = rand.Text()
	c.log("assistant", []object{{"type": "tool_use", "id": id, "name": tool, "input": input}})
	return id
}

func (c *chat) logResult(id, text string) {
	c.log("user", []object{{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": strings.HasPrefix(text, "Exit code")}})
}

func (c *chat) start(source string) string {
	c.t.Helper()
	return c.hook("SessionStart", object{"source": source})
}

func (c *chat) ask(prompt string) string {
	c.t.Helper()
	if c.host == "gemini" {
		return c.hook("BeforeAgent", object{"prompt": prompt})
	}
	if c.host == "claude" {
		defer c.log("user", prompt)
	}
	return c.hook("UserPromptSubmit", object{"prompt": prompt})
}

// open begins a conversation and returns all that the model was told.
func (c *chat) open(prompt string) string {
	c.t.Helper()
	return c.start("startup") + c.ask(prompt)
}

func (c *chat) reply(text string) {
	c.t.Helper()
	c.log("assistant", text)
	if said := c.hook("Stop", object{"last_assistant_message": text}); said != "" {
		c.t.Errorf("the end of a turn was answered with %q", said)
	}
}

func (c *chat) edit(name string) string {
	c.t.Helper()
	input := object{"file_path": filepath.Join(c.cwd, name)}
	id := c.logCall("Write", input)
	(&workspace{t: c.t, dir: c.cwd}).write(name, id)
	defer c.logResult(id, "written")
	return c.hook("PostToolUse", object{"tool_name": "Write", "tool_input": input, "tool_use_id": id})
}

func (c *chat) read(name string) string {
	c.t.Helper()
	return c.hook("PostToolUse", object{"tool_name": "Read", "tool_input": object{"file_path": filepath.Join(c.cwd, name)}})
}

// shell reports a command, which fails if it has output. during is what happens while it runs.
func (c *chat) shell(line, output string, during ...func()) string {
	c.t.Helper()
	input := object{"command": line}
	id := c.logCall("Bash", input)
	fields := object{"tool_name": "Bash", "tool_input": input, "tool_use_id": id}
	c.hook("PreToolUse", fields)
	for _, happen := range during {
		happen()
	}
	event := "PostToolUse"
	if output != "" {
		output = "Exit code 1\n" + output
		event, fields["error"] = "PostToolUseFailure", output
	} else {
		fields["tool_response"] = object{"stdout": "", "stderr": ""}
	}
	defer c.logResult(id, output)
	return c.hook(event, fields)
}

// history returns the latest port's events, or a named one's.
func (w *workspace) history(port ...string) (head timeline.Port, events []timeline.Event) {
	w.t.Helper()
	var result struct {
		timeline.Port
		Events []timeline.Event
	}
	w.decode(&result, append([]string{"timeline", "--all", "--json"}, port...)...)
	return result.Port, slices.DeleteFunc(result.Events, func(event timeline.Event) bool { return event.PortID != result.ID })
}

// wantTypes checks the types of the latest port's events.
func (w *workspace) wantTypes(want string) {
	w.t.Helper()
	_, events := w.history()
	var types []string
	for _, event := range events {
		types = append(types, string(event.Type))
	}
	if got := strings.Join(types, " "); got != want {
		w.t.Errorf("the events are\n%s\nwant\n%s", got, want)
	}
}

// sleep makes everything in the ports older.
func (w *workspace) sleep(by time.Duration) {
	w.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(w.dir, ".stateport", "ports", "*.json"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(w.t, err)
		older := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`).ReplaceAllStringFunc(string(data), func(text string) string {
			at, _ := time.Parse(time.RFC3339, text)
			return at.Add(-by).Format(time.RFC3339Nano)
		})
		w.write(filepath.Join(".stateport", "ports", filepath.Base(path)), older)
	}
}
