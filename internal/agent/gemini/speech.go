package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// steering opens a message that the user typed while the agent was at work.
const steering = "User steering update:"

// typed returns the part of a user message that the user wrote.
func typed(content lazyjson.Value) string {
	text := agent.Typed(content, "session_context", "hook_context", "state_snapshot")
	if text == "System: Please continue." || strings.HasPrefix(text, "I ran the following shell command:\n") {
		return ""
	}
	if strings.HasPrefix(text, steering) {
		return agent.Element(text, "user_input")
	}
	text, _, _ = strings.Cut(text, "--- Content from referenced files ---")
	return strings.TrimSpace(text)
}

// parseUser reads a user message. Where the client has expanded a command, displayContent holds what was typed.
func parseUser(id string, message lazyjson.Object, b *agent.Builder) {
	content := message.Get("content")
	whole := agent.Content(content)
	if strings.HasPrefix(whole, steering) {
		b.Interject(id, typed(content))
		return
	}
	b.Summarise(id, agent.Element(whole, "state_snapshot"))
	if shown := typed(message.Get("displayContent")); shown != "" {
		b.TypedAs(shown)
	}
	b.Prompt(id, typed(content))
}

// parseAnswers reads a filled-in question form, whose answers go by the questions' places.
func parseAnswers(call lazyjson.Object, b *agent.Builder) {
	answers := lazyjson.Value(toolOutput(call)).Object().Object("answers")
	for i, question := range slices.Collect(call.Object("args").Get("questions").Objects()) {
		place := strconv.Itoa(i)
		b.Answer(call.Text("id")+"/"+place, question.Text("question"), agent.Chosen(answers.Text(place), question.Get("options")))
	}
}

func parsePlanFeedback(call lazyjson.Object, b *agent.Builder) {
	if feedback, rejected := strings.CutPrefix(toolOutput(call), "Plan rejected. User feedback: "); rejected {
		feedback, _, _ = strings.Cut(feedback, "\n\nThe plan is stored at: ")
		b.Refuse(call.Text("id")+"/refused", "the plan", feedback)
	}
}

// writtenPlan returns the text of a plan that an edit left in the folder of plan mode, or "".
func writtenPlan(call lazyjson.Object, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	if path := filepath.ToSlash(paths[0]); !strings.Contains(path, "/.gemini/") || !strings.Contains(path, "/plans/") {
		return ""
	}
	return cmp.Or(call.Object("resultDisplay").Text("newContent"), call.Object("args").Text("content"))
}
