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
	tool, input := payload.Text("tool_name"), payload.Object("tool_input")
	command := agent.Command{Line: commandLine(input.Get("command")), Dir: input.Text("workdir")}
	switch event.Name {
	case "SessionStart":
		event.Moment, event.TakesText = agent.StartMoment(payload.Text("source")), true
	case "UserPromptSubmit":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(payload.Get("prompt"))
	case "PreToolUse":
		if tool == "Bash" {
			event.Moment, event.Command = agent.BeforeCommand, command
		}
	case "PostToolUse":
		event.TakesText = true
		switch tool {
		case "Bash":
			command.Output = agent.Content(payload.Get("tool_response"))
			event.Moment, event.Command = agent.AfterCommand, command
		case "apply_patch":
			event.Moment, event.Files = agent.AfterEdit, patchedFiles(command.Line, "")
		}
	case "Stop":
		event.Moment, event.Ending = agent.TurnEnded, agent.Completed
		event.Text = said(payload.Get("last_assistant_message"))
	}
	return event, nil
}
