package claude

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// This file reads tool calls, which have the same shape in a hook's payload and in a transcript.

// toolCall returns what a call does. It is zero for a tool that neither runs a command nor reads or edits a file.
func toolCall(tool string, input lazyjson.Object) agent.Fact {
	files := agent.File(cmp.Or(input.Text("file_path"), input.Text("notebook_path")))
	switch tool {
	case "Bash", "PowerShell":
		return agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: input.Text("command")}}
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		return agent.Fact{Kind: agent.Edited, Files: files}
	case "Read":
		return agent.Fact{Kind: agent.Viewed, Files: files}
	}
	return agent.Fact{}
}

// successStatus is the exit status of a command that was reported as a
// success. That includes one still running in the background, and a grep or a
// diff whose status 1 was explained away.
func successStatus(result lazyjson.Object) *int {
	switch {
	case result.Get("interrupted").True(), result.Text("backgroundTaskId") != "":
		return nil
	case result.Text("returnCodeInterpretation") != "":
		return new(1)
	}
	return new(0)
}

// printed returns what a command that was reported as a success printed.
func printed(result lazyjson.Object) string {
	output := strings.TrimSpace(result.Text("stdout") + "\n" + result.Text("stderr"))
	if result.Text("persistedOutputPath") != "" { // the result has only the start of it
		output += "\n" + agent.Omitted
	}
	return output
}

// failure splits the error of a failed command into its status and output.
func failure(message string) (exit *int, output string) {
	first, rest, _ := strings.Cut(message, "\n")
	exit = agent.NumberAfter(first, "Exit code ")
	if exit == nil {
		return nil, message
	}
	return exit, rest
}

// errorEnding tells a usage limit from other errors of the API.
func errorEnding(code, message string) agent.Ending {
	message = strings.ToLower(message)
	if code == "rate_limit" || code == "billing_error" || strings.Contains(message, "limit reached") || strings.Contains(message, "hit your limit") {
		return agent.UsageLimit
	}
	return agent.Errored
}
