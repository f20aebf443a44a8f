package gemini

import (
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Decode implements agent.Hooks.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	event := agent.CommonFields(payload)
	event.ShowsLine = event.Name != "SessionStart" // its screen may not be drawn yet
	input := payload.Object("tool_input")
	call := toolCall(payload.Text("tool_name"), input)
	switch event.Name {
	case "SessionStart":
		// No text is given here: the client does not wait for this hook, drops its text
		// after a clear, and loses the first prompt with it on a resume. On a
		// resume it also names a temporary file as the transcript.
		event.Moment = agent.StartMoment(payload.Text("source"))
		if event.Moment == agent.Resumed {
			event.Transcript = ""
		}
	case "PreCompress":
		// The automatic kind fires before every request, compacting or not.
		if payload.Text("trigger") == "manual" {
			event.Moment = agent.LostContext
		}
	case "BeforeAgent":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(payload.Get("prompt"))
	case "BeforeTool":
		event.BeforeTool(call)
	case "AfterTool":
		response := payload.Object("tool_response")
		event.AfterTool(call, response.Object("error") == nil)
		if call.Kind == agent.Ran {
			event.Command.Exit, event.Command.Output = shellResult(agent.Content(response.Get("llmContent")), input)
		}
	case "AfterAgent":
		// It follows a usage limit too, and prompt_response joins all of the
		// turn's text. The transcript knows the ending and the last reply.
		event.Moment = agent.TurnEnded
	}
	return event, nil
}
