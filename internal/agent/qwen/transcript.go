package qwen

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// afterSummary opens the instructions that the client adds to a compaction's summary.
const afterSummary = "Resume the prior task using the summary above."

// Recognises implements agent.Narrator.
func (Host) Recognises(record lazyjson.Object) bool {
	return record.Get("sessionId").IsText() && record.Object("message").Get("parts") != nil
}

// Narrate implements agent.Narrator.
func (Host) Narrate(record lazyjson.Object, story *agent.Story) {
	id, session := record.Text("uuid"), &story.Session
	if id == "" {
		return
	}
	if session.ID == "" {
		session.ID, session.Dir, session.Subagent = record.Text("sessionId"), record.Text("cwd"), record.Get("isSidechain").True()
	}
	session.Branch = cmp.Or(record.Text("gitBranch"), session.Branch)
	story.At(record.Get("timestamp").Time())
	story.Descend(id, record.Text("parentUuid"))

	parts := record.Object("message").Get("parts")
	switch kind, subtype := record.Text("type"), record.Text("subtype"); {
	case kind == "user" && subtype == "":
		story.Prompt(id, typed(parts))
	case subtype == "mid_turn_user_message":
		story.Interject(id, cmp.Or(record.Object("systemPayload").Text("displayText"), typed(parts)))
	case kind == "assistant":
		story.Say(id, agent.Content(parts), true)
		for part := range parts.Items() {
			narrateCall(part.Object().Object("functionCall"), story)
		}
	case kind == "tool_result":
		for part := range parts.Items() {
			narrateResult(part.Object().Object("functionResponse"), record.Object("toolCallResult"), story)
		}
	case subtype == "chat_compression":
		narrateCompaction(id, record.Object("systemPayload"), story)
	case subtype == "ui_telemetry":
		narrateError(record.Object("systemPayload").Object("uiEvent"), story)
	}
}

func narrateCompaction(id string, payload lazyjson.Object, story *agent.Story) {
	for first := range payload.Get("compressedHistory").Items() {
		// Without the instructions, the client only dropped the output of old tools.
		if summary, _, ok := strings.Cut(agent.Content(first.Object().Get("parts")), afterSummary); ok {
			story.Session.Compactions++
			story.Summarise(id, strings.TrimSpace(summary))
		}
	}
}

// narrateError reads the only trace of a failed request. Those made between turns are the client's own.
func narrateError(event lazyjson.Object, story *agent.Story) {
	if strings.HasSuffix(event.Text("event.name"), "api_error") && !story.Turn.MayBeOver {
		story.Fail(agent.ErrorEnding(string(event.Get("status_code")) + " " + event.Text("error_type") + " " + event.Text("error_message")))
	}
}

func narrateCall(call lazyjson.Object, story *agent.Story) {
	if call == nil {
		return
	}
	id, tool, input := call.Text("id"), call.Text("name"), call.Object("args")
	story.Use(id)
	switch {
	case tool == shellTool:
		story.Begin(id, agent.Fact{Kind: agent.Ran, Command: command(input)})
	case edits(tool):
		story.Begin(id, agent.Fact{Kind: agent.Edited, Files: files(input)})
	case tool == "todo_write":
		story.Plan(agent.Steps(input.Get("todos"), "content"))
	case tool == "exit_plan_mode":
		story.Propose(id, input.Text("plan"))
	}
}

func narrateResult(response, result lazyjson.Object, story *agent.Story) {
	id, display := response.Text("id"), result.Object("resultDisplay")
	output, failure := response.Object("response").Text("output"), response.Object("response").Text("error")
	n := 0
	for item := range display.Get("answers").Items() {
		n++
		story.Answer(id+"/"+strconv.Itoa(n), item.Object().Text("question"), item.Object().Text("answer"))
	}
	fact, waited := story.Take(id)
	switch {
	case !waited:
	case fact.Kind == agent.Ran:
		exit, printed := shellResult(cmp.Or(output, failure))
		if display.Text("type") == "shell_result" {
			exit, printed = display.Get("exitCode").Int(), display.Text("output")
		}
		if fact.Command.Refused = result.Text("status") == "cancelled"; !fact.Command.Refused {
			fact.Command.Finish(exit, func() string { return printed })
		}
		story.Tell(fact)
	case failure == "":
		story.Tell(fact)
	}
	if result.Text("status") == "cancelled" {
		story.Fail(agent.Interrupted)
	}
}
