package gemini

import (
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// afterSummary is the reply that the client makes up after a compaction's
// summary, and the only sign that the message before it was one.
const afterSummary = "Got it. Thanks for the additional context!"

// Recognises implements agent.Parser.
func (Host) Recognises(record lazyjson.Object) bool {
	return record.Get("sessionId").IsText() && (record.Get("projectHash").IsText() || record.Get("messages") != nil)
}

// Parse implements agent.Parser. Earlier versions wrote one document
// that holds the messages. Later ones write a header, then each message again
// whenever it changes, and amendments.
func (h Host) Parse(record lazyjson.Object, b *agent.Builder) {
	switch {
	case h.Recognises(record):
		b.Session.ID, b.Session.Subagent = record.Text("sessionId"), record.Text("kind") == "subagent"
		b.At(record.Get("startTime").Time())
		parseMessages(record.Get("messages"), b)
	case record.Get("$set") != nil:
		// A list given later only restates the history.
		if messages := record.Object("$set").Get("messages"); len(b.Recent) == 0 {
			parseMessages(messages, b)
		} else if strings.Contains(string(messages), afterSummary) {
			b.Session.Compactions++
		}
	case record.Get("$patch") != nil:
		b.ReplayUntil = time.Time{}
	case record.Get("$rewindTo") != nil:
		// In mid-turn it is the client that goes back, to drop a request that failed.
		if b.Turn.Key == "" || b.Turn.MayBeOver {
			b.Withdraw(record.Text("$rewindTo"))
		}
	default:
		parseMessage(record, b)
	}
}

func parseMessages(messages lazyjson.Value, b *agent.Builder) {
	for message := range messages.Objects() {
		parseMessage(message, b)
	}
}

func parseMessage(message lazyjson.Object, b *agent.Builder) {
	id, at, content := message.Text("id"), message.Get("timestamp").Time(), message.Get("content")
	if at.Before(b.ReplayUntil) {
		return
	}
	b.At(at)
	switch message.Text("type") {
	case "user":
		parseUser(id, message, b)
	case "gemini":
		text := agent.Content(content)
		if text == afterSummary {
			// The turns that were kept follow at once, under new ids.
			b.RecastAsSummary()
			b.Session.Compactions++
			b.ReplayUntil = at.Add(time.Second)
			return
		}
		b.Say(id, text, true)
		for call := range message.Get("toolCalls").Objects() {
			parseCall(call, b)
		}
	case "info":
		if strings.HasPrefix(agent.Content(content), "Request cancelled") {
			b.End(agent.Interrupted)
		}
	case "error":
		b.NoteLimit(agent.LimitIn(agent.Content(content), at).GivenUp())
		b.End(agent.ErrorEnding(agent.Content(content)))
	}
}

func parseCall(call lazyjson.Object, b *agent.Builder) {
	id, tool, status, input := call.Text("id"), call.Text("name"), call.Text("status"), call.Object("args")
	fact := toolCall(tool, input)
	fact.Key = id
	b.NoteCall(id)
	switch {
	case fact.Kind == agent.Ran:
		if status != "success" && status != "error" && status != "cancelled" {
			b.Begin(id, fact)
			return
		}
		b.Take(id)
		fact.Command.Refused = status == "cancelled"
		if process := backgroundProcess(toolOutput(call)); process != "" {
			b.Detach(process, fact)
			return
		}
		fact.Command.Finish(shellResult(toolOutput(call), input))
		b.Add(fact)
	case status != "success":
	case fact.Kind == agent.Edited:
		fact.Files = editedFiles(fact.Files, call, b)
		b.Add(fact)
		b.Propose(id, writtenPlan(call, fact.Files))
	case tool == "list_background_processes":
		parseProcesses(toolOutput(call), b)
	case tool == "ask_user":
		parseAnswers(call, b)
	case tool == "exit_plan_mode":
		parsePlanFeedback(call, b)
	case tool == "write_todos":
		b.Plan(agent.Steps(input.Get("todos"), "description"))
	}
}

func toolOutput(call lazyjson.Object) string {
	for part := range call.Get("result").Items() {
		if response := part.Object().Object("functionResponse"); response != nil {
			return response.Object("response").Text("output")
		}
	}
	return ""
}

// editedFiles prefers the full path in the result. Set beside the path that
// was asked for, it also gives away the session's folder, which no record names.
func editedFiles(asked []string, call lazyjson.Object, b *agent.Builder) []string {
	full := call.Object("resultDisplay").Text("filePath")
	if full == "" || asked == nil {
		return asked
	}
	if dir, ok := strings.CutSuffix(full, "/"+asked[0]); ok && b.Session.Dir == "" {
		b.Session.Dir = dir
	}
	return []string{full}
}
