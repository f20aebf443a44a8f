package gemini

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
		dir := cmp.Or(input.Text("dir_path"), input.Text("directory"))
		return agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: input.Text("command"), Dir: dir}}
	case "replace", "write_file":
		return agent.Fact{Kind: agent.Edited, Files: files}
	case "read_file":
		return agent.Fact{Kind: agent.Viewed, Files: files}
	}
	return agent.Fact{}
}

// shellResult reads the lines that the client puts after a command's output,
// from the last one up, so that what the command printed is not taken for
// them. A status of 0 is left out; with no such lines it did not finish.
func shellResult(text string, input lazyjson.Object) (exit *int, output string) {
	end := strings.LastIndex(text, "\nProcess Group PGID:")
	if end < 0 || input.Get("is_background").True() {
		return nil, ""
	}
	text, exit = text[:end], new(0)
	for {
		start := strings.LastIndexByte(text, '\n')
		label, value, _ := strings.Cut(text[start+1:], ": ")
		if start < 0 || label != "Exit Code" && label != "Signal" && label != "Background PIDs" {
			break
		}
		text = text[:start]
		if label == "Signal" && value != "0" && value != "(none)" {
			exit = nil
		}
		if label == "Exit Code" {
			if exit != nil {
				exit = agent.NumberAfter(value, "")
			}
			break
		}
	}
	_, output, _ = strings.Cut(strings.TrimSuffix(text, "\nError: (none)"), "Output: ")
	return exit, output
}
