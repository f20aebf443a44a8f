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
	input := payload.Object("tool_input")
	call := toolCall(payload.Text("tool_name"), input)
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
			response := payload.Object("tool_response")
			event.Command.Output = printed(response)
			// Other clients run these hooks too, and report even a failure here, in a shape of their own.
			if response.Get("stdout").IsText() && !input.Get("run_in_background").True() {
				event.Command.Exit = successStatus(response)
			}
		}
	case "PostToolUseFailure":
		if call.Kind == agent.Ran {
			event.AfterTool(call, false)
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
