package copilot

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// This file reads tool calls, which have the same shape in a hook's payload and in a transcript.

// toolCall returns what a call does. It is zero for a tool that neither runs a command nor reads or edits a file.
func toolCall(tool string, arguments lazyjson.Value) agent.Fact {
	input := inputOf(arguments)
	files := agent.File(input.Text("path"))
	switch strings.ToLower(tool) { // Claude Code's hooks are told Bash for bash
	case "bash", "powershell":
		return agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: input.Text("command")}}
	case "edit", "create", "write", "str_replace", "insert", "str_replace_editor", "apply_patch":
		if files == nil || input.Text("command") == "view" {
			files = agent.PatchedFiles(cmp.Or(input.Text("input"), input.Text("patch"), arguments.Text()))
		}
		if files != nil {
			return agent.Fact{Kind: agent.Edited, Files: files}
		}
	case "view", "read":
		return agent.Fact{Kind: agent.Viewed, Files: files}
	}
	return agent.Fact{}
}

// inputOf also takes arguments that are JSON inside a string, as earlier versions give them.
func inputOf(arguments lazyjson.Value) lazyjson.Object {
	if arguments.IsText() {
		arguments = lazyjson.Value(arguments.Text())
	}
	return arguments.Object()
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
