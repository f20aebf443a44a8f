package pi

import (
	"cmp"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Decode implements agent.Hooks, for the payloads that extension.js sends.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	event := agent.CommonFields(payload)
	event.ShowsLine = true
	tool, input := payload.Text("tool_name"), payload.Object("tool_input")
	switch event.Name {
	case "session_start":
		event.Moment = agent.StartMoment(payload.Text("source"))
	case "session_compact":
		event.Moment = agent.LostContext
	case "before_agent_start":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(payload.Get("prompt"))
	case "tool_call":
		if runs(tool) {
			event.Moment, event.Command = agent.BeforeCommand, command(input)
		}
	case "tool_result":
		event.TakesText = true
		switch result := payload.Object("tool_response"); {
		case runs(tool):
			event.Moment, event.Command = agent.AfterCommand, command(input)
			event.Command.Exit, event.Command.Output = shellResult(result)
			event.Command.Exit = cmp.Or(result.Get("exit_code").Int(), event.Command.Exit)
		case !succeeded(result):
		case tool == "read":
			event.Moment, event.Files = agent.AfterRead, files(input)
		case edits(tool):
			event.Moment, event.Files = agent.AfterEdit, files(input)
		}
	case "agent_settled":
		event.Moment = agent.TurnEnded // the transcript has the ending and the reply
	}
	return event, nil
}
