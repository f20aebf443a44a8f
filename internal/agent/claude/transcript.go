package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Recognises implements agent.Transcripts.
func (Host) Recognises(record lazyjson.Object) bool {
	kind := record.Text("type")
	return (kind == "user" || kind == "assistant") && record.Object("message").Get("content") != nil
}

// Narrate implements agent.Transcripts.
func (Host) Narrate(record lazyjson.Object, story *agent.Story) {
	kind, id := record.Text("type"), record.Text("uuid")
	session, aside := &story.Session, record.Get("isSidechain").True()
	if parent := record.Get("parentUuid"); id != "" && !aside && (parent.IsText() || parent != nil && beginsAgain(record, *session)) {
		story.Descend(id, parent.Text())
	}
	if kind == "queue-operation" {
		story.At(record.Get("timestamp").Time())
		narrateQueue(record, story)
	}
	if len(story.Detached) > 0 {
		defer narrateBackground(record, story) // once the record's time is known
	}
	if kind != "user" && kind != "assistant" && kind != "system" && kind != "attachment" {
		return
	}
	if session.ID == "" {
		session.ID, session.Dir, session.Subagent = record.Text("sessionId"), record.Text("cwd"), aside
	}
	session.Branch = cmp.Or(record.Text("gitBranch"), session.Branch)
	story.At(record.Get("timestamp").Time())

	switch kind {
	case "user":
		content := record.Object("message").Get("content")
		if results := narrateResults(content, record, story); !aside {
			narrateMessage(record, content, results, story)
		}
	case "assistant":
		narrateAssistant(record, aside, story)
	case "system":
		if record.Text("subtype") == "compact_boundary" {
			session.Compactions++
		}
	case "attachment":
		if queued := record.Object("attachment"); queued.Text("type") == "queued_command" && queued.Text("commandMode") == "prompt" && fromUser(queued) {
			story.Interject(id, typed(queued.Get("prompt")))
		}
	}
}

// beginsAgain reports whether a record with no parent may be a first prompt, or
// its replacement after a rewind. A summary has no parent either, nor has the
// plan with which the client fills a cleared context.
func beginsAgain(record lazyjson.Object, session agent.Session) bool {
	return record.Text("type") == "user" && !record.Get("isCompactSummary").True() && record.Get("planContent") == nil &&
		(session.ID == "" || session.ID == record.Text("sessionId"))
}

func narrateAssistant(record lazyjson.Object, aside bool, story *agent.Story) {
	message := record.Object("message")
	content := message.Get("content")
	if record.Get("isApiErrorMessage").True() {
		story.End(errorEnding(record.Text("error"), agent.Content(content)))
		return
	}
	if message.Text("model") == "<synthetic>" {
		return
	}
	if !aside {
		story.Say(record.Text("uuid"), agent.Content(content), message.Text("stop_reason") != "tool_use")
	}
	for item := range content.Items() {
		if block := item.Object(); block.Text("type") == "tool_use" {
			narrateCall(block, record.Text("cwd"), story)
		}
	}
}

func narrateCall(block lazyjson.Object, dir string, story *agent.Story) {
	id, tool, input := block.Text("id"), block.Text("name"), block.Object("input")
	story.Use(id)
	switch {
	case isShell(tool):
		command := agent.Command{Line: input.Text("command"), Dir: dir, Background: input.Get("run_in_background").True()}
		story.Begin(id, agent.Fact{Kind: agent.Ran, Command: command})
	case edits(tool):
		story.Begin(id, agent.Fact{Kind: agent.Edited, Files: files(input)})
	case tool == "ExitPlanMode":
		story.Propose(id, input.Text("plan"))
		story.Begin(id, agent.Fact{Kind: agent.Proposal})
	case tool == "TodoWrite":
		story.Plan(agent.Steps(input.Get("todos"), "content"))
	case tool == "TaskCreate":
		// The task goes by the call's id until the result gives it one.
		story.Plan(append(story.Steps, agent.Step{ID: id, Text: agent.Abridged(input.Text("subject")), Status: "pending"}))
		story.Begin(id, agent.Fact{Kind: agent.Plan})
	case tool == "TaskUpdate":
		updateTask(input, story)
	}
}

// updateTask may meet a task before the result that numbers it. Tasks are
// numbered from 1 in the order they are made, so its place stands in.
func updateTask(input lazyjson.Object, story *agent.Story) {
	id := input.Text("taskId")
	at := slices.IndexFunc(story.Steps, func(step agent.Step) bool { return step.ID == id })
	if place := agent.NumberAfter(id, ""); at < 0 && place != nil {
		at = *place - 1
	}
	if at < 0 || at >= len(story.Steps) {
		return
	}
	step := &story.Steps[at]
	step.Text = cmp.Or(agent.Abridged(input.Text("subject")), step.Text)
	if step.Status = cmp.Or(input.Text("status"), step.Status); step.Status == "deleted" {
		step.Status = "cancelled"
	}
	story.Plan(story.Steps)
}

// narrateResults reports whether the content holds tool results.
func narrateResults(content lazyjson.Value, record lazyjson.Object, story *agent.Story) (found bool) {
	for item := range content.Items() {
		block := item.Object()
		if block.Text("type") != "tool_result" {
			continue
		}
		found = true
		id, result := block.Text("tool_use_id"), record.Object("toolUseResult")
		fact, waited := story.Take(id)
		failed := block.Get("is_error").True()
		switch {
		case !waited:
			narrateAnswers(id, result, story)
		case fact.Kind == agent.Proposal:
			// The call may lack the plan, and the user may have edited it.
			if result.Get("planWasEdited").True() {
				id += "/edited"
			}
			story.Propose(id, result.Text("plan"))
		case fact.Kind == agent.Plan:
			if at := slices.IndexFunc(story.Steps, func(step agent.Step) bool { return step.ID == fact.Key }); at >= 0 {
				story.Steps[at].ID = result.Object("task").Text("id")
			}
		case fact.Kind == agent.Ran && failed:
			fact.Command.Exit, fact.Command.Output = failure(agent.Content(block.Get("content")))
			fact.Command.Refused = fact.Command.Exit == nil && strings.HasPrefix(fact.Command.Output, refusalOpening)
			story.Tell(fact)
		case fact.Kind == agent.Ran:
			narrateSuccess(fact, block, result, story)
		case !failed:
			story.Tell(fact)
		}
		if failed {
			narrateRefusal(id, fact, agent.Content(block.Get("content")), story)
		}
	}
	return found
}
