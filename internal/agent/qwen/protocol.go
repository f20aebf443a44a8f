package qwen

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Decode implements agent.Hooks.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	event := agent.CommonFields(payload)
	event.Key = payload.Text("tool_call_id")
	event.Instance = cmp.Or(event.Key, payload.Text("timestamp")) // a prompt's id is used again after a resume
	call := toolCall(payload.Text("tool_name"), payload.Object("tool_input"))
	switch event.Name {
	case "SessionStart":
		// No text is given here: it would be kept in no transcript, and so be lost at a resume.
		event.Moment = agent.StartMoment(payload.Text("source"))
	case "UserPromptSubmit":
		// It also fires after every tool, with no prompt. One that the client has
		// expanded, or that the user may not have typed, is left to the transcript.
		if text := typed(payload.Get("prompt")); text != "" {
			event.Moment, event.TakesText = agent.Prompted, true
			if text == strings.TrimSpace(payload.Text("submitted_prompt")) {
				event.Text = text
			}
		}
	case "PreToolUse":
		event.BeforeTool(call)
	case "PostToolUse", "PostToolUseFailure":
		response := payload.Object("tool_response")
		event.AfterTool(call, response != nil)
		if call.Kind == agent.Ran {
			event.Command.Exit, event.Command.Output = shellResult(cmp.Or(agent.Content(response.Get("llmContent")), payload.Text("error")))
		}
	case "Stop":
		event.Moment, event.Ending = agent.TurnEnded, agent.Completed
		event.Text = agent.Content(payload.Get("last_assistant_message"))
	case "StopFailure":
		event.Moment, event.Ending = agent.TurnEnded, agent.ErrorEnding(payload.Text("error")+" "+payload.Text("error_details"))
	}
	return event, nil
}
