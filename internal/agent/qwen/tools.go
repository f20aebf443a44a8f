package qwen

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// This file reads tool calls, which have the same shape in a hook's payload and in a transcript.

// toolCall returns what a call does. It is zero for a tool that neither runs a command nor reads or edits a file.
func toolCall(tool string, input lazyjson.Object) agent.Fact {
	files := agent.File(cmp.Or(input.Text("file_path"), input.Text("absolute_path")))
	switch tool {
	case "run_shell_command":
		return agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: input.Text("command"), Dir: input.Text("directory")}}
	case "edit", "replace", "write_file":
		return agent.Fact{Kind: agent.Edited, Files: files}
	case "read_file":
		return agent.Fact{Kind: agent.Viewed, Files: files}
	}
	return agent.Fact{}
}

// shellResult reads the last of the lines that the client puts after a command's output, so
// that what the command printed is not taken for them. Without them it did not finish.
func shellResult(text string) (exit *int, output string) {
	start := strings.LastIndex(text, "\nExit Code: ")
	if start < 0 || !strings.HasPrefix(text, "Command: ") && !strings.Contains(text[start:], "\nProcess Group PGID: ") {
		return nil, ""
	}
	status, rest, _ := strings.Cut(text[start+1:], "\n")
	if strings.HasPrefix(rest, "Signal: (none)") || strings.HasPrefix(rest, "Signal: 0") {
		exit = agent.NumberAfter(status, "Exit Code: ")
	}
	output = strings.TrimSuffix(text[:start], "\nError: (none)")
	if _, printed, labelled := strings.Cut(output, "\nOutput: "); labelled {
		output = printed
	}
	return exit, output
}

// typed returns the part of a user message that the user wrote.
func typed(content lazyjson.Value) string {
	text := agent.Typed(content, "qwen:user-prompt-submit-context", "system-reminder", "task-notification")
	text, _, _ = strings.Cut(text, "--- Content from referenced files ---")
	return strings.TrimSpace(text)
}
