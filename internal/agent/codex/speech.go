package codex

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
	"github.com/stateport/stateport/timeline"
)

// typed returns the part of a user message that the user wrote.
func typed(content lazyjson.Value) string {
	text := agent.Typed(content, "user_instructions", "environment_context", "turn_aborted", "user_shell_command", "subagent_notification", "skill")
	if strings.HasPrefix(text, "# AGENTS.md instructions") {
		return ""
	}
	// An editor puts its open tabs and selection first.
	if _, request, ok := strings.Cut(text, "## My request for Codex:"); ok {
		return strings.TrimSpace(request)
	}
	return text
}

// parseGoal reads a goal's state. An update that names a turn is the agent's own doing, or the client's accounting.
func parseGoal(update lazyjson.Object, b *agent.Builder) {
	objective := strings.TrimSpace(update.Object("goal").Text("objective"))
	if update.Text("turnId") != "" {
		b.NoteGoal(objective)
	} else {
		b.Goal("", objective)
	}
}

// said returns an agent's message without the plan in it.
func said(content lazyjson.Value) string { return agent.ContentWithout(content, "proposed_plan") }

// parseMessage reads one of the two or three records that the client writes for an agent's message.
func parseMessage(message lazyjson.Object, content lazyjson.Value, b *agent.Builder) {
	propose(agent.Element(agent.Content(content), "proposed_plan"), b)
	b.Say(message.Text("id"), said(content), message.Text("phase") != "commentary")
}

// propose keys a plan by its text, since its records share no id.
func propose(plan string, b *agent.Builder) {
	plan = strings.TrimSpace(plan)
	b.Propose(fmt.Sprintf("plan %x", agent.Checksum(plan)), plan)
}

// summary leaves out the paragraph with which the client introduces a summary to the model.
func summary(message string) string {
	if strings.HasPrefix(message, "Another language model started to solve this problem") {
		_, message, _ = strings.Cut(message, "\n")
	}
	return strings.TrimSpace(message)
}

// beginQuestions keeps a form's questions until the answers come, which name them only by id.
func beginQuestions(id string, questions lazyjson.Value, b *agent.Builder) {
	for question := range questions.Objects() {
		asked := cmp.Or(question.Text("question"), question.Text("title"), question.Text("header"))
		b.Begin(id+"?"+question.Text("id"), agent.Fact{Kind: agent.Prompt, Via: timeline.ViaForm, Answers: asked})
	}
}

func parseAnswers(id string, output lazyjson.Value, b *agent.Builder) {
	for name, given := range lazyjson.Value(agent.Content(output)).Object().Object("answers").All() {
		question, asked := b.Take(id + "?" + name)
		if !asked {
			continue
		}
		var parts []string
		for part := range given.Object().Get("answers").Items() {
			parts = append(parts, strings.TrimPrefix(part.Text(), "user_note: "))
		}
		b.Answer(question.Key, question.Answers, strings.Join(parts, "\n"))
	}
}
