package claude

import (
	"path"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Decode implements agent.Hooks.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	event := agent.CommonFields(payload)
	if sentByAnother(payload, event.Transcript) {
		return agent.Event{}, agent.ErrOtherClient
	}
	event.ShowsLine = true // though 2.1.358 drops the line of StopFailure
	tool, input := payload.Text("tool_name"), payload.Object("tool_input")
	switch event.Name {
	case "SessionStart":
		event.Moment, event.TakesText = agent.StartMoment(payload.Text("source")), true
	case "UserPromptSubmit":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(payload.Get("prompt"))
	case "PreToolUse":
		if isShell(tool) {
			event.Moment, event.Command.Line = agent.BeforeCommand, input.Text("command")
		}
	case "PostToolUse":
		event.TakesText = true
		switch {
		case isShell(tool):
			response := payload.Object("tool_response")
			event.Moment = agent.AfterCommand
			event.Command = agent.Command{Line: input.Text("command"), Exit: successStatus(response), Output: printed(response)}
			// Other clients run these hooks too, and report even a failure here, in a shape of their own.
			if !response.Get("stdout").IsText() || input.Get("run_in_background").True() {
				event.Command.Exit = nil
			}
		case tool == "Read":
			event.Moment, event.Files = agent.AfterRead, files(input)
		case edits(tool):
			event.Moment, event.Files = agent.AfterEdit, files(input)
		}
	case "PostToolUseFailure":
		if isShell(tool) {
			event.Moment, event.TakesText, event.Command.Line = agent.AfterCommand, true, input.Text("command")
			if !payload.Get("is_interrupt").True() {
				event.Command.Exit, event.Command.Output = failure(payload.Text("error"))
			}
		}
	case "Stop":
		event.Moment, event.Ending = agent.TurnEnded, agent.Completed
		event.Text = agent.Content(payload.Get("last_assistant_message"))
	case "StopFailure":
		event.Moment = agent.TurnEnded
		event.Ending = errorEnding(payload.Text("error"), payload.Text("last_assistant_message"))
	}
	return event, nil
}

// sentByAnother reports whether a payload is from one of the clients that run Claude
// Code's hooks beside their own. Cursor names itself. VS Code and Copilot CLI put a time on
// every payload, and keep no transcript in Claude Code's folder of projects.
func sentByAnother(payload lazyjson.Object, transcript string) bool {
	if payload.Get("cursor_version") != nil || payload.Get("conversation_id") != nil {
		return true
	}
	projects := path.Dir(path.Dir(strings.ReplaceAll(transcript, `\`, "/")))
	return payload.Get("timestamp") != nil && path.Base(projects) != "projects"
}
