package copilot

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// This file reads tool calls, which have the same shape in a hook's payload and in a transcript.

// call is a tool call. Its name is in lower case, since Claude Code's hooks are told Bash for bash.
type call struct {
	tool  string
	input lazyjson.Object
	// text is the input of a tool that takes no object.
	text string
}

// newCall also takes arguments that are JSON inside a string, as earlier versions give them.
func newCall(tool string, arguments lazyjson.Value) call {
	c := call{tool: strings.ToLower(tool), input: arguments.Object(), text: arguments.Text()}
	if c.input == nil {
		c.input = lazyjson.Value(c.text).Object()
	}
	return c
}

func (c call) runs() bool { return c.tool == "bash" || c.tool == "powershell" }

func (c call) command() agent.Command { return agent.Command{Line: c.input.Text("command")} }

// edited returns the files that the call changes, or nil.
func (c call) edited() []string {
	switch c.tool {
	case "edit", "create", "write", "str_replace", "insert", "str_replace_editor", "apply_patch":
		if path := c.input.Text("path"); path != "" && c.input.Text("command") != "view" {
			return []string{path}
		}
		return agent.PatchedFiles(cmp.Or(c.input.Text("input"), c.input.Text("patch"), c.text))
	}
	return nil
}

// shellResult reads the status from the last line, such as "<shellId: 0 completed with exit
// code 3>" or, in earlier versions, "<exited with exit code 3>". Without it the command has not finished.
func shellResult(text string) (exit *int, output string) {
	text = strings.TrimSpace(text)
	start := strings.LastIndexByte(text, '\n') + 1
	lead, status, _ := strings.Cut(text[start:], " with exit code ")
	number, closed := strings.CutSuffix(status, ">")
	ended := strings.HasSuffix(lead, "exited") || strings.HasSuffix(lead, "completed")
	if !strings.HasPrefix(lead, "<") || !ended || !closed {
		return nil, text
	}
	return agent.NumberAfter(number, ""), strings.TrimSpace(text[:start])
}

// shellID returns the shell that the last line of a result names, such as "<command with shellId: 0 is still running…>".
// Earlier versions use other labels.
func shellID(text string) string {
	text = strings.TrimSpace(text)
	last := text[strings.LastIndexByte(text, '\n')+1:]
	for _, label := range []string{"shellId: ", "sessionId: ", "with id: "} {
		_, id, _ := strings.Cut(last, label)
		if end := strings.IndexAny(id, " >"); end >= 0 && strings.HasPrefix(last, "<") {
			return id[:end]
		}
	}
	return ""
}

// typed returns the part of a user message that the user wrote.
func typed(content lazyjson.Value) string {
	return agent.Typed(content, "system_notification", "system_reminder", "reminder", "current_datetime")
}
