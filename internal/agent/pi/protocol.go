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
	call := toolCall(payload.Text("tool_name"), payload.Object("tool_input"))
	switch event.Name {
	case "session_start":
		event.Moment = agent.StartMoment(payload.Text("source"))
	case "session_compact":
		event.Moment = agent.LostContext
	case "before_agent_start":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(payload.Get("prompt"))
	case "tool_call":
		event.BeforeTool(call)
	case "tool_result":
		result := payload.Object("tool_response")
		event.AfterTool(call, succeeded(result))
		if call.Kind == agent.Ran {
			exit, output := shellResult(result)
			event.Command.Exit, event.Command.Output = cmp.Or(result.Get("exit_code").Int(), exit), output
		}
	case "agent_settled":
		event.Moment = agent.TurnEnded // the transcript has the ending and the reply
	}
	return event, nil
}
