package gemini

import (
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Decode implements agent.Hooks.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	event := agent.CommonFields(payload)
	event.ShowsLine = event.Name != "SessionStart" // its screen may not be drawn yet
	tool, input := payload.Text("tool_name"), payload.Object("tool_input")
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
		if tool == shellTool {
			event.Moment, event.Command = agent.BeforeCommand, command(input)
		}
	case "AfterTool":
		event.TakesText = true
		response := payload.Object("tool_response")
		switch {
		case tool == shellTool:
			event.Moment, event.Command = agent.AfterCommand, command(input)
			event.Command.Exit, event.Command.Output = shellResult(agent.Content(response.Get("llmContent")), input)
		case response.Object("error") != nil:
		case tool == "read_file":
			event.Moment, event.Files = agent.AfterRead, files(input)
		case edits(tool):
			event.Moment, event.Files = agent.AfterEdit, files(input)
		}
	case "AfterAgent":
		// It follows a usage limit too, and prompt_response joins all of the
		// turn's text. The transcript knows the ending and the last reply.
		event.Moment = agent.TurnEnded
	}
	return event, nil
}
