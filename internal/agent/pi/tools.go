package pi

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
	"github.com/stateport/stateport/internal/text/prose"
)

// This file reads tool calls, which have the same shape in a hook's payload and in a transcript.

// toolCall returns what a call does. It is zero for a tool that neither runs a command nor reads or edits a file.
func toolCall(tool string, input lazyjson.Object) agent.Fact {
	// Pi drops the "@" that models copy from a prompt.
	files := agent.File(strings.TrimPrefix(cmp.Or(input.Text("path"), input.Text("file_path")), "@"))
	switch tool {
	case "bash", "powershell":
		return agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: input.Text("command")}}
	case "edit", "write":
		return agent.Fact{Kind: agent.Edited, Files: files}
	case "read":
		return agent.Fact{Kind: agent.Viewed, Files: files}
	}
	return agent.Fact{}
}

// succeeded is false for a result that does not say.
func succeeded(result lazyjson.Object) bool { return string(result.Get("isError")) == "false" }

// shellResult reads the first part of a result, since extensions add theirs after it.
// A failure ends with its status, unless the command was stopped or never ran.
func shellResult(result lazyjson.Object) (exit *int, output string) {
	for part := range result.Get("content").Objects() {
		output = strings.TrimSpace(part.Text("text"))
		break
	}
	// Early versions report no error for a command that failed, and say so in the text.
	output, failed := strings.CutPrefix(output, "Command failed\n\n")
	if !failed && succeeded(result) {
		return new(0), output
	}
	return failure(output)
}

// failure splits the text of a failed command into its status and output.
func failure(output string) (exit *int, printed string) {
	last := strings.LastIndexByte(output, '\n') + 1
	exit = agent.NumberAfter(output[last:], "Command exited with code ")
	if exit != nil {
		output = strings.TrimSpace(output[:last])
	}
	return exit, output
}

// typed returns the part of a user message that the user wrote. Pi puts a skill's
// text in place of its command, and attached files before the prompt.
func typed(content lazyjson.Value) string {
	text := agent.Content(content)
	if rest, ok := strings.CutPrefix(text, `<skill name="`); ok {
		name, _, _ := strings.Cut(rest, `"`)
		if _, args, closed := strings.Cut(rest, "\n</skill>"); closed {
			return strings.TrimSpace("/skill:" + name + " " + strings.TrimSpace(args))
		}
	}
	for strings.HasPrefix(text, `<file name="`) {
		_, rest, closed := strings.Cut(text, "</file>")
		if !closed {
			break
		}
		text = strings.TrimSpace(rest)
	}
	return prose.OwnWords(text)
}
