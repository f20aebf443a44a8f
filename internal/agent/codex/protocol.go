package codex

import (
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Decode implements agent.Hooks. No payload holds a command's exit
// status: that is in the transcript, under the event's key.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	event := agent.CommonFields(payload)
	event.ShowsLine = true
	call := toolCall(payload.Text("tool_name"), payload.Object("tool_input"))
	switch event.Name {
	case "SessionStart":
		event.Moment, event.TakesText = agent.StartMoment(payload.Text("source")), true
	case "UserPromptSubmit":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(payload.Get("prompt"))
	case "PreToolUse":
		event.BeforeTool(call)
	case "PostToolUse":
		event.AfterTool(call, true)
		if call.Kind == agent.Ran {
			event.Command.Output = agent.Content(payload.Get("tool_response"))
		}
	case "Stop":
		event.Moment, event.Ending = agent.TurnEnded, agent.Completed
		event.Text = said(payload.Get("last_assistant_message"))
	}
	return event, nil
}

// toolCall returns what a call does, by the names that hooks are told. It is zero for any other tool.
func toolCall(tool string, input lazyjson.Object) agent.Fact {
	switch line := commandLine(input.Get("command")); tool {
	case "Bash":
		return agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: line, Dir: input.Text("workdir")}}
	case "apply_patch":
		return agent.Fact{Kind: agent.Edited, Files: agent.PatchedFiles(line)}
	}
	return agent.Fact{}
}
