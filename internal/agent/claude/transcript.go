package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Recognises implements agent.Parser.
func (Host) Recognises(record lazyjson.Object) bool {
	kind := record.Text("type")
	return (kind == "user" || kind == "assistant") && record.Object("message").Get("content") != nil
}

// Parse implements agent.Parser.
func (Host) Parse(record lazyjson.Object, b *agent.Builder) {
	kind, id := record.Text("type"), record.Text("uuid")
	session, aside := &b.Session, record.Get("isSidechain").True()
	if parent := record.Get("parentUuid"); id != "" && !aside && (parent.IsText() || parent != nil && beginsAgain(record, *session)) {
		b.NoteParent(id, parent.Text())
	}
	if kind == "queue-operation" {
		b.At(record.Get("timestamp").Time())
		parseQueue(record, b)
	}
	if len(b.Detached) > 0 {
		defer parseBackground(record, b) // once the record's time is known
	}
	if kind != "user" && kind != "assistant" && kind != "system" && kind != "attachment" {
		return
	}
	if session.ID == "" {
		session.ID, session.Dir, session.Subagent = record.Text("sessionId"), record.Text("cwd"), aside
	}
	session.Branch = cmp.Or(record.Text("gitBranch"), session.Branch)
	b.At(record.Get("timestamp").Time())

	switch kind {
	case "user":
		content := record.Object("message").Get("content")
		if results := parseResults(content, record, b); !aside {
			parseMessage(record, content, results, b)
		}
	case "assistant":
		parseAssistant(record, aside, b)
	case "system":
		if record.Text("subtype") == "compact_boundary" {
			session.Compactions++
		}
	case "attachment":
		if queued := record.Object("attachment"); queued.Text("type") == "queued_command" && !aside {
			if text := typed(queued.Get("prompt")); queued.Text("commandMode") == "prompt" && fromUser(queued) {
				b.Interject(id, text)
			} else {
				parseNotice(id, text, b)
			}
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

func parseAssistant(record lazyjson.Object, aside bool, b *agent.Builder) {
	message := record.Object("message")
	content := message.Get("content")
	if record.Get("isApiErrorMessage").True() {
		b.NoteLimit(limitOf(record, b.Session.Updated))
		b.End(errorEnding(record.Text("error"), agent.Content(content)))
		return
	}
	if message.Text("model") == "<synthetic>" {
		return
	}
	if !aside {
		b.Say(record.Text("uuid"), agent.Content(content), message.Text("stop_reason") != "tool_use")
	}
	for block := range content.Objects() {
		if block.Text("type") == "tool_use" {
			parseCall(block, record.Text("cwd"), b)
		}
	}
}

func parseCall(block lazyjson.Object, dir string, b *agent.Builder) {
	id, tool, input := block.Text("id"), block.Text("name"), block.Object("input")
	call := toolCall(tool, input)
	if call.Kind == agent.Ran {
		call.Command.Dir, call.Command.Background = dir, input.Get("run_in_background").True()
	}
	b.Begin(id, call)
	switch tool {
	case "ExitPlanMode":
		b.Propose(id, input.Text("plan"))
		b.Begin(id, agent.Fact{Kind: agent.Proposal})
	case "TodoWrite":
		b.Plan(agent.Steps(input.Get("todos"), "content"))
	case "TaskCreate":
		// The task goes by the call's id until the result gives it one.
		b.Plan(append(b.Steps, agent.Step{ID: id, Text: agent.Abridged(input.Text("subject")), Status: "pending"}))
		b.Begin(id, agent.Fact{Kind: agent.Plan})
	case "TaskUpdate":
		updateTask(input, b)
	}
}

// updateTask may meet a task before the result that numbers it. Tasks are
// numbered from 1 in the order they are made, so its place stands in.
func updateTask(input lazyjson.Object, b *agent.Builder) {
	id := input.Text("taskId")
	at := slices.IndexFunc(b.Steps, func(step agent.Step) bool { return step.ID == id })
	if place := agent.NumberAfter(id, ""); at < 0 && place != nil {
		at = *place - 1
	}
	if at < 0 || at >= len(b.Steps) {
		return
	}
	step := &b.Steps[at]
	step.Text = cmp.Or(agent.Abridged(input.Text("subject")), step.Text)
	step.Status = cmp.Or(input.Text("status"), step.Status)
	if step.Status == "deleted" {
		step.Status = "cancelled"
	}
	b.Plan(b.Steps)
}

// parseResults reports whether the content holds tool results.
func parseResults(content lazyjson.Value, record lazyjson.Object, b *agent.Builder) (found bool) {
	for block := range content.Objects() {
		if block.Text("type") != "tool_result" {
			continue
		}
		found = true
		id, result := block.Text("tool_use_id"), record.Object("toolUseResult")
		fact, waited := b.Take(id)
		failed := block.Get("is_error").True()
		switch {
		case !waited:
			parseAnswers(id, result, b)
		case fact.Kind == agent.Proposal:
			// The call may lack the plan, and the user may have edited it.
			if result.Get("planWasEdited").True() {
				id += "/edited"
			}
			b.Propose(id, result.Text("plan"))
		case fact.Kind == agent.Plan:
			if at := slices.IndexFunc(b.Steps, func(step agent.Step) bool { return step.ID == fact.Key }); at >= 0 {
				b.Steps[at].ID = result.Object("task").Text("id")
			}
		case fact.Kind == agent.Ran && failed:
			fact.Command.Exit, fact.Command.Output = failure(agent.Content(block.Get("content")))
			fact.Command.Refused = fact.Command.Exit == nil && strings.HasPrefix(fact.Command.Output, refusalOpening)
			b.Add(fact)
		case fact.Kind == agent.Ran:
			parseSuccess(fact, block, result, b)
		case !failed:
			b.Add(fact)
		}
		if failed {
			parseRefusal(id, fact, agent.Content(block.Get("content")), b)
		}
	}
	return found
}
