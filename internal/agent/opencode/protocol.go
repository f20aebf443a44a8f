package opencode

import (
	"slices"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Decode implements agent.Hooks, for the payloads that plugin.js sends. A new
// session has no event of its own: its first prompt brings the capsule.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	event := agent.CommonFields(payload)
	event.ShowsLine = true
	call := toolCall(payload.Text("tool_name"), payload.Object("tool_input"))
	switch event.Name {
	case "session.resumed":
		event.Moment = agent.Resumed
	case "session.compacted":
		event.Moment = agent.LostContext
	case "prompt":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(slices.Collect(payload.Get("parts").Objects()), event.Dir)
	case "tool.before":
		event.BeforeTool(call)
	case "tool.after":
		state := payload.Object("tool_response")
		event.AfterTool(call, state.Text("status") == "completed")
		if call.Kind == agent.Ran {
			event.Command.Exit, event.Command.Output = shellResult(state)
		}
	case "session.retry":
		if event.Limit = sleptOut(payload); event.Limit != nil {
			event.Moment, event.Ending = agent.TurnEnded, agent.UsageLimit
		}
	case "session.idle":
		event.Moment = agent.TurnEnded // the transcript has the ending and the reply
	}
	return event, nil
}
