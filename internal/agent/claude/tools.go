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

// parseSuccess reads the result of a command that was not reported as an error.
func parseSuccess(fact agent.Fact, block, result lazyjson.Object, b *agent.Builder) {
	if task := result.Text("backgroundTaskId"); task != "" || fact.Command.Background {
		b.Detach(task, fact)
		return
	}
	fact.Command.FinishLazily(successStatus(result), func() string {
		if result.Get("stdout").IsText() {
			return printed(result)
		}
		return agent.Content(block.Get("content"))
	})
	b.Add(fact)
}

// parseBackground reads how a command in the background ended. The agent may
// ask for that, and the client sends it a notification, in one of three records.
func parseBackground(record lazyjson.Object, b *agent.Builder) {
	if task := record.Object("toolUseResult").Object("task"); task.Get("exitCode").Int() != nil {
		b.FinishDetached(task.Text("task_id"), "", agent.Command{Exit: task.Get("exitCode").Int(), Output: task.Text("output")})
		return
	}
	text := cmp.Or(agent.Content(record.Get("content")), agent.Content(record.Object("attachment").Get("prompt")))
	if record.Text("type") == "user" {
		text = agent.Content(record.Object("message").Get("content"))
	}
	if !strings.HasPrefix(text, "<task-notification>") {
		return
	}
	for notification := range strings.SplitSeq(text, "</task-notification>") {
		field := func(name string) string { return agent.Element(notification, name) }
		result := agent.Command{Output: agent.Omitted, OutputFile: field("output-file")}
		// The summary quotes the agent's description, and then gives the status.
		if summary := field("summary"); field("status") == "completed" || field("status") == "failed" {
			result.Exit = agent.NumberAfter(strings.TrimSuffix(summary[max(0, strings.LastIndex(summary, "exit code ")):], ")"), "exit code ")
		}
		b.FinishDetached(field("task-id"), field("tool-use-id"), result)
	}
}
