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

// backgroundProcess returns the id of the process that a command's result says is in the background, or "".
func backgroundProcess(result string) string {
	result = strings.TrimPrefix(result, "<untrusted_context>\n")
	for _, opening := range []string{"Command is running in background. PID: ", "Command moved to background (PID: "} {
		if rest, ok := strings.CutPrefix(result, opening); ok {
			return rest[:max(strings.IndexAny(rest, ".)"), 0)]
		}
	}
	return ""
}

// parseProcesses reads the one record of how such commands ended, a list that the agent
// may ask for. Its lines are like "- [PID 7] EXITED: `make test` (Exit Code: 2)".
func parseProcesses(list string, b *agent.Builder) {
	for entry := range strings.SplitSeq("\n"+list, "\n- [PID ") {
		process, _, _ := strings.Cut(entry, "]")
		status := strings.TrimSuffix(entry[strings.LastIndexByte(entry, '`')+1:], ")")
		if exit := agent.NumberAfter(status, " (Exit Code: "); exit != nil {
			b.FinishDetached(process, "", agent.Command{Exit: exit, Output: agent.Omitted})
		}
	}
}
