package pi

import (
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Recognises implements agent.Narrator.
func (Host) Recognises(record lazyjson.Object) bool {
	switch record.Text("type") {
	case "session":
		return record.Get("id").IsText() && record.Get("cwd").IsText()
	case "message":
		return record.Object("message").Get("role").IsText()
	}
	return false
}

// Narrate implements agent.Narrator. Records form a tree, except in the first version, where they have no ids.
func (Host) Narrate(record lazyjson.Object, story *agent.Story) {
	id, previous := record.Text("id"), story.Session.Updated
	story.At(record.Get("timestamp").Time())
	if record.Get("parentId") != nil {
		story.Descend(id, record.Text("parentId"))
	}
	switch message := record.Object("message"); record.Text("type") {
	case "session":
		story.Session.ID, story.Session.Dir = id, record.Text("cwd")
	case "compaction":
		story.Session.Compactions++
		story.Summarise(id, record.Text("summary"))
	case "message":
		switch message.Text("role") {
		case "user":
			narratePrompt(id, message, previous, story)
		case "assistant":
			narrateAssistant(id, message, story)
		case "toolResult":
			narrateResult(message, story)
		}
	}
}

// narratePrompt knows words that steer a turn under way by their time: they were
// typed before the previous record was written.
func narratePrompt(id string, message lazyjson.Object, previous time.Time, story *agent.Story) {
	text, typedAt := typed(message.Get("content")), message.Get("timestamp").Time()
	if story.InTurn() && !typedAt.IsZero() && typedAt.Before(previous) {
		story.Interject(id, text)
	} else {
		story.Prompt(id, text)
	}
}

func narrateAssistant(id string, message lazyjson.Object, story *agent.Story) {
	content, reason := message.Get("content"), message.Text("stopReason")
	story.Say(id, agent.Content(content), reason != "toolUse")
	if reason == "stop" {
		story.MayEnd()
	}
	switch reason {
	case "aborted":
		story.End(agent.Interrupted)
	case "error":
		story.Fail(agent.ErrorEnding(message.Text("errorMessage")))
	default:
		for item := range content.Items() {
			if block := item.Object(); block.Text("type") == "toolCall" {
				narrateCall(id, block, story)
			}
		}
	}
}

// narrateCall puts the message's id before the call's, which some models use again.
func narrateCall(message string, block lazyjson.Object, story *agent.Story) {
	id, tool, input := message+"/"+block.Text("id"), block.Text("name"), block.Object("arguments")
	story.Use(id)
	switch {
	case runs(tool):
		story.Begin(id, agent.Fact{Kind: agent.Ran, Command: command(input)})
	case edits(tool):
		story.Begin(id, agent.Fact{Kind: agent.Edited, Files: files(input)})
	}
	story.Redirect(id, block.Text("id"))
}

func narrateResult(message lazyjson.Object, story *agent.Story) {
	switch fact, waited := story.Take(message.Text("toolCallId")); {
	case !waited:
	case fact.Kind == agent.Ran:
		exit, output := shellResult(message)
		fact.Command.Finish(exit, func() string { return output })
		fact.Command.Refused = exit == nil && strings.HasSuffix(output, "Command aborted")
		story.Tell(fact)
	case succeeded(message):
		story.Tell(fact)
	}
}
