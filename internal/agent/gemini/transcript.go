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

// Recognises implements agent.Transcripts.
func (Host) Recognises(record lazyjson.Object) bool {
	return record.Get("sessionId").IsText() && (record.Get("projectHash").IsText() || record.Get("messages") != nil)
}

// Narrate implements agent.Transcripts. Earlier versions wrote one document
// that holds the messages. Later ones write a header, then each message again
// whenever it changes, and amendments.
func (h Host) Narrate(record lazyjson.Object, story *agent.Story) {
	switch {
	case h.Recognises(record):
		story.Session.ID, story.Session.Subagent = record.Text("sessionId"), record.Text("kind") == "subagent"
		story.At(record.Get("startTime").Time())
		narrateMessages(record.Get("messages"), story)
	case record.Get("$set") != nil:
		// A list given later only restates the history.
		if messages := record.Object("$set").Get("messages"); len(story.Recent) == 0 {
			narrateMessages(messages, story)
		} else if strings.Contains(string(messages), afterSummary) {
			story.Session.Compactions++
		}
	case record.Get("$patch") != nil:
		story.ReplayUntil = time.Time{}
	case record.Get("$rewindTo") != nil:
		// In mid-turn it is the client that goes back, to drop a request that failed.
		if story.Turn.Key == "" || story.Turn.MayBeOver {
			story.Withdraw(record.Text("$rewindTo"))
		}
	default:
		narrateMessage(record, story)
	}
}

func narrateMessages(messages lazyjson.Value, story *agent.Story) {
	for message := range messages.Items() {
		narrateMessage(message.Object(), story)
	}
}

func narrateMessage(message lazyjson.Object, story *agent.Story) {
	id, at, content := message.Text("id"), message.Get("timestamp").Time(), message.Get("content")
	if at.Before(story.ReplayUntil) {
		return
	}
	story.At(at)
	switch message.Text("type") {
	case "user":
		narrateUser(id, content, story)
	case "gemini":
		text := agent.Content(content)
		if text == afterSummary {
			// The turns that were kept follow at once, under new ids.
			story.RecastAsSummary()
			story.Session.Compactions++
			story.ReplayUntil = at.Add(time.Second)
			return
		}
		story.Say(id, text, true)
		for call := range message.Get("toolCalls").Items() {
			narrateCall(call.Object(), story)
		}
	case "info":
		if strings.HasPrefix(agent.Content(content), "Request cancelled") {
			story.End(agent.Interrupted)
		}
	case "error":
		story.End(agent.ErrorEnding(agent.Content(content)))
	}
}

func narrateCall(call lazyjson.Object, story *agent.Story) {
	id, tool, status, input := call.Text("id"), call.Text("name"), call.Text("status"), call.Object("args")
	story.Use(id)
	switch {
	case tool == shellTool:
		fact := agent.Fact{Kind: agent.Ran, Key: id, Command: command(input)}
		if status != "success" && status != "error" && status != "cancelled" {
			story.Begin(id, fact)
			return
		}
		story.Take(id)
		fact.Command.Refused = status == "cancelled"
		exit, output := shellResult(toolOutput(call), input)
		fact.Command.Finish(exit, func() string { return output })
		story.Tell(fact)
	case status != "success":
	case edits(tool):
		paths := editedFiles(call, story)
		story.Tell(agent.Fact{Kind: agent.Edited, Key: id, Files: paths})
		story.Propose(id, writtenPlan(call, paths))
	case tool == "ask_user":
		narrateAnswers(call, story)
	case tool == "exit_plan_mode":
		narratePlanFeedback(call, story)
	case tool == "write_todos":
		story.Plan(agent.Steps(input.Get("todos"), "description"))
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
func editedFiles(call lazyjson.Object, story *agent.Story) []string {
	asked, full := files(call.Object("args")), call.Object("resultDisplay").Text("filePath")
	if full == "" || asked == nil {
		return asked
	}
	if dir, ok := strings.CutSuffix(full, "/"+asked[0]); ok && story.Session.Dir == "" {
		story.Session.Dir = dir
	}
	return []string{full}
}
