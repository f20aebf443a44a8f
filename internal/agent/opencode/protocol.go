package opencode

import (
	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Decode implements agent.Hooks, for the payloads that plugin.js sends. A new
// session has no event of its own: its first prompt brings the capsule.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	event := agent.CommonFields(payload)
	event.ShowsLine = true
	tool, input := payload.Text("tool_name"), payload.Object("tool_input")
	switch event.Name {
	case "session.resumed":
		event.Moment = agent.Resumed
	case "session.compacted":
		event.Moment = agent.LostContext
	case "prompt":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(objects(payload.Get("parts")), event.Dir)
	case "tool.before":
		if runs(tool) {
			event.Moment, event.Command = agent.BeforeCommand, command(input)
		}
	case "tool.after":
		event.TakesText = true
		switch state := payload.Object("tool_response"); {
		case runs(tool):
			event.Moment, event.Command = agent.AfterCommand, command(input)
			event.Command.Exit, event.Command.Output = shellResult(state)
		case state.Text("status") != "completed":
		case tool == "read":
			event.Moment, event.Files = agent.AfterRead, files(input)
		case edits(tool):
			event.Moment, event.Files = agent.AfterEdit, files(input)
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
