package copilot

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Copilot CLI spells a payload in two ways. Its own hooks get names in camel case and no
// event's name. Claude Code's hooks, which it also runs, get something close to that host's.

// Sent implements agent.HookSharer.
func (Host) Sent(name string, payload lazyjson.Object) bool {
	return name == "claude" && payload.Get("timestamp").IsText() && !fromEditor(payload)
}

// fromEditor reports whether a payload has a sign of VS Code or Cursor, which read
// the same files of hooks, or of Claude Code itself.
func fromEditor(payload lazyjson.Object) bool {
	for _, name := range []string{"cursor_version", "conversation_id", "hookEventName", "tool_use_id", "tool_response", "permission_mode"} {
		if payload.Get(name) != nil {
			return true
		}
	}
	transcript := either(payload, "transcriptPath", "transcript_path").Text()
	return transcript != "" && !strings.HasSuffix(transcript, transcriptName)
}

// Decode implements agent.Hooks.
func (Host) Decode(payload lazyjson.Object) (agent.Event, error) {
	if fromEditor(payload) {
		return agent.Event{}, agent.ErrOtherClient
	}
	event := agent.Event{
		Name:       cmp.Or(payload.Text("hook_event_name"), eventName(payload)),
		Session:    either(payload, "sessionId", "session_id").Text(),
		Transcript: either(payload, "transcriptPath", "transcript_path").Text(),
		Dir:        payload.Text("cwd"),
	}
	if either(payload, "agentId", "agent_id").Text() != "" {
		event.Subagent, event.Session = true, cmp.Or(either(payload, "parentAgentId", "parent_agent_id").Text(), event.Session)
	}
	if at := payload.Get("timestamp").Time(); !at.IsZero() {
		event.Instance = strconv.FormatInt(at.UnixMilli(), 10)
	}
	call := toolCall(either(payload, "toolName", "tool_name").Text(), either(payload, "toolArgs", "tool_input"))
	switch event.Name {
	case "SessionStart":
		event.Moment, event.TakesText = agent.StartMoment(payload.Text("source")), true
	case "UserPromptSubmit":
		event.Moment, event.TakesText, event.Text = agent.Prompted, true, typed(payload.Get("prompt"))
	case "PreToolUse":
		event.BeforeTool(call)
	case "PostToolUse":
		result := either(payload, "toolResult", "tool_result").Object()
		event.AfterTool(call, either(result, "resultType", "result_type").Text() == "success")
		if call.Kind == agent.Ran { // a failed command is a success of the tool, so only the text has its status
			event.Command.Exit, event.Command.Output = shellResult(either(result, "textResultForLlm", "text_result_for_llm").Text())
		}
	case "PreCompact":
		event.Moment = agent.LostContext // no event follows the compaction
	case "Stop":
		event.Moment = agent.TurnEnded // the transcript has the reply
	}
	return event, nil
}

// eventName tells an event by a field that only it has, and names it as in the other spelling.
func eventName(payload lazyjson.Object) string {
	for _, sign := range []struct{ field, event string }{
		{"error", "ErrorOccurred"}, {"toolResult", "PostToolUse"}, {"toolName", "PreToolUse"}, {"agentName", "Subagent"},
		{"prompt", "UserPromptSubmit"}, {"source", "SessionStart"}, {"trigger", "PreCompact"}, {"stopReason", "Stop"},
		{"sessionId", "Other"},
	} {
		if payload.Get(sign.field) != nil {
			return sign.event
		}
	}
	return ""
}

func either(object lazyjson.Object, name, other string) lazyjson.Value {
	if value := object.Get(name); value != nil {
		return value
	}
	return object.Get(other)
}
