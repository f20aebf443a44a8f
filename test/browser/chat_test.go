//go:build browser

package browser

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// object is a JSON object to write.
type object map[string]any

// chat is one conversation, written in Claude Code's format. If hooked, it also calls the hooks as a client does.
type chat struct {
	*project
	host, id, transcript string
	// folder and branch are where the transcript says that it ran.
	folder, branch string
	hooked         bool
	// tip is the id of the record that the next one follows.
	tip string
}

func (p *project) chat(host string, hooked bool) *chat {
	id := strings.ToLower(rand.Text())
	return &chat{project: p, host: host, id: id, transcript: filepath.Join(p.t.TempDir(), id+".jsonl"), folder: p.dir, branch: "main", hooked: hooked}
}

func (c *chat) log(role string, content any) {
	c.t.Helper()
	if c.host != "claude" {
		return
	}
	record := object{
		"type": role, "uuid": rand.Text(), "parentUuid": c.tip, "sessionId": c.id, "cwd": c.folder, "gitBranch": c.branch,
		"timestamp": time.Now().UTC(), "message": object{"role": role, "content": content},
	}
	file, err := os.OpenFile(c.transcript, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(c.t, err)
	must(c.t, json.NewEncoder(file).Encode(record))
	must(c.t, file.Close())
	c.tip = record["uuid"].(string)
}

func (c *chat) hook(event string, fields object) {
	c.t.Helper()
	if !c.hooked {
		return
	}
	payload := object{"session_id": c.id, "cwd": c.dir, "transcript_path": c.transcript, "hook_event_name": event}
	maps.Copy(payload, fields)
	data, err := json.Marshal(payload)
	must(c.t, err)
	cmd := exec.Command(program, "hook", c.host)
	cmd.Dir, cmd.Env, cmd.Stdin = c.dir, c.env, bytes.NewReader(data)
	must(c.t, cmd.Run())
}

func (c *chat) ask(prompt string) {
	c.t.Helper()
	c.hook("UserPromptSubmit", object{"prompt": prompt})
	c.log("user", prompt)
}

// say is for words in mid-turn, and reply for those that end it.
func (c *chat) say(text string) { c.log("assistant", []object{{"type": "text", "text": text}}) }

func (c *chat) reply(text string) {
	c.t.Helper()
	c.say(text)
	c.hook("Stop", object{"last_assistant_message": text})
}

// use calls a tool, which fails if it has output.
func (c *chat) use(tool string, input object, output string, effect func()) {
	c.t.Helper()
	id := rand.Text()
	c.log("assistant", []object{{"type": "tool_use", "id": id, "name": tool, "input": input}})
	fields := object{"tool_name": tool, "tool_input": input, "tool_use_id": id}
	c.hook("PreToolUse", fields)
	effect()
	if output == "" {
		fields["tool_response"] = object{"stdout": "", "stderr": ""}
		c.hook("PostToolUse", fields)
	} else {
		output = "Exit code 1\n" + output
		fields["error"] = output
		c.hook("PostToolUseFailure", fields)
	}
	c.log("user", []object{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": output != ""}})
}

func (c *chat) shell(line, failure string) {
	c.t.Helper()
	c.use("Bash", object{"command": line}, failure, func() {})
}

func (c *chat) edit(name, content string) {
	c.t.Helper()
	c.use("Write", object{"file_path": filepath.Join(c.folder, name)}, "", func() { c.write(name, content) })
}
