package pi

import (
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Recognises implements agent.Parser.
func (Host) Recognises(record lazyjson.Object) bool {
	switch record.Text("type") {
	case "session":
		return record.Get("id").IsText() && record.Get("cwd").IsText()
	case "message":
		return record.Object("message").Get("role").IsText()
	}
	return false
}

// Parse implements agent.Parser. Records form a tree, except in the first version, where they have no ids.
func (Host) Parse(record lazyjson.Object, b *agent.Builder) {
	id, previous := record.Text("id"), b.Session.Updated
	b.At(record.Get("timestamp").Time())
	if record.Get("parentId") != nil {
		b.NoteParent(id, record.Text("parentId"))
	}
	switch message := record.Object("message"); record.Text("type") {
	case "session":
		b.Session.ID, b.Session.Dir = id, record.Text("cwd")
	case "compaction":
		b.Session.Compactions++
		b.Summarise(id, record.Text("summary"))
	case "message":
		switch message.Text("role") {
		case "user":
			parsePrompt(id, message, previous, b)
		case "assistant":
			parseAssistant(id, message, b)
		case "toolResult":
			parseResult(message, b)
		}
	}
}

// parsePrompt knows words that steer a turn under way by their time: they were
// typed before the previous record was written.
func parsePrompt(id string, message lazyjson.Object, previous time.Time, b *agent.Builder) {
	text, typedAt := typed(message.Get("content")), message.Get("timestamp").Time()
	if b.InTurn() && !typedAt.IsZero() && typedAt.Before(previous) {
		b.Interject(id, text)
	} else {
		b.Prompt(id, text)
	}
}

func parseAssistant(id string, message lazyjson.Object, b *agent.Builder) {
	content, reason := message.Get("content"), message.Text("stopReason")
	b.Say(id, agent.Content(content), reason != "toolUse")
	if reason == "stop" {
		b.MayEnd()
	}
	switch reason {
	case "aborted":
		b.End(agent.Interrupted)
	case "error":
		b.Fail(agent.ErrorEnding(message.Text("errorMessage")))
	default:
		for item := range content.Items() {
			if block := item.Object(); block.Text("type") == "toolCall" {
				parseCall(id, block, b)
			}
		}
	}
}

// parseCall puts the message's id before the call's, which some models use again.
func parseCall(message string, block lazyjson.Object, b *agent.Builder) {
	id, tool, input := message+"/"+block.Text("id"), block.Text("name"), block.Object("arguments")
	b.NoteCall(id)
	switch {
	case runs(tool):
		b.Begin(id, agent.Fact{Kind: agent.Ran, Command: command(input)})
	case edits(tool):
		b.Begin(id, agent.Fact{Kind: agent.Edited, Files: files(input)})
	}
	b.Redirect(id, block.Text("id"))
}

func parseResult(message lazyjson.Object, b *agent.Builder) {
	switch fact, waited := b.Take(message.Text("toolCallId")); {
	case !waited:
	case fact.Kind == agent.Ran:
		exit, output := shellResult(message)
		fact.Command.Finish(exit, func() string { return output })
		fact.Command.Refused = exit == nil && strings.HasSuffix(output, "Command aborted")
		b.Add(fact)
	case succeeded(message):
		b.Add(fact)
	}
}
