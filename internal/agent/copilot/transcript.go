package copilot

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Recognises implements agent.Narrator.
func (Host) Recognises(record lazyjson.Object) bool {
	kind := record.Text("type")
	return (kind == "session.start" || kind == "user.message" || kind == "assistant.message") && record.Object("data") != nil
}

// Narrate implements agent.Narrator. A subagent's records stand among its parent's. The
// client's own "turns" are requests to the model, and are passed over.
func (Host) Narrate(record lazyjson.Object, story *agent.Story) {
	kind := record.Text("type")
	if strings.HasPrefix(kind, "hook.") {
		return
	}
	id, data := record.Text("id"), record.Object("data")
	story.At(record.Get("timestamp").Time())
	switch kind {
	case "tool.execution_start":
		narrateCall(data, story)
	case "tool.execution_complete":
		narrateResult(data, story)
	}
	if record.Text("agentId") != "" || data.Text("parentToolCallId") != "" {
		return
	}
	switch kind {
	case "session.start":
		story.Session.ID = data.Text("sessionId")
		narratePlace(data.Object("context"), story)
	case "session.resume":
		story.Close()
		narratePlace(data.Object("context"), story)
	case "session.context_changed":
		narratePlace(data, story)
	case "user.message":
		narratePrompt(id, data, story)
	case "assistant.message":
		narrateAssistant(id, data, story)
	case "session.task_complete":
		story.Say(id, data.Text("summary"), true)
	case "session.compaction_complete":
		if data.Get("success").True() {
			story.Session.Compactions++
			story.Summarise(id, data.Text("summaryContent"))
		}
	case "session.error", "abort":
		narrateBreak(kind, data, story)
	case "system.notification":
		if about := data.Object("kind"); about.Text("type") == "shell_completed" {
			story.Rejoin(about.Text("shellId"), "", agent.Command{Exit: about.Get("exitCode").Int(), Output: agent.Omitted})
		}
	}
}

func narrateAssistant(id string, data lazyjson.Object, story *agent.Story) {
	mayBeLast := data.Text("phase") != "commentary"
	for range data.Get("toolRequests").Items() {
		mayBeLast = false
	}
	story.Say(id, agent.Content(data.Get("content")), mayBeLast)
	if mayBeLast {
		story.MayEnd()
	}
}

// narrateBreak leaves alone a turn that had come to its reply.
func narrateBreak(kind string, data lazyjson.Object, story *agent.Story) {
	switch {
	case story.Turn.MayBeOver:
	case kind == "abort":
		story.End(agent.Interrupted)
	default:
		story.Fail(agent.ErrorEnding(string(data.Get("statusCode")) + " " + data.Text("errorType") + " " + data.Text("message")))
	}
}

func narratePlace(context lazyjson.Object, story *agent.Story) {
	story.Session.Dir = cmp.Or(story.Session.Dir, context.Text("cwd"))
	story.Session.Branch = cmp.Or(context.Text("branch"), story.Session.Branch)
}

// narratePrompt passes over what a skill, a schedule, another agent or autopilot sent in the user's place.
// Earlier versions do not say how a message was delivered.
func narratePrompt(id string, data lazyjson.Object, story *agent.Story) {
	switch source := data.Text("source"); {
	case source != "" && source != "user", data.Get("isAutopilotContinuation").True():
	case data.Text("delivery") == "steering", data.Text("delivery") == "" && story.InTurn():
		story.Interject(id, typed(data.Get("content")))
	default:
		story.Prompt(id, typed(data.Get("content")))
	}
}

func narrateCall(data lazyjson.Object, story *agent.Story) {
	id, call := data.Text("toolCallId"), newCall(data.Text("toolName"), data.Get("arguments"))
	story.Use(id)
	switch {
	case call.runs():
		story.Begin(id, agent.Fact{Kind: agent.Ran, Command: call.command()})
	case call.edited() != nil:
		story.Begin(id, agent.Fact{Kind: agent.Edited, Files: call.edited()})
	case call.tool == "ask_user":
		story.Begin(id, agent.Fact{Kind: agent.Prompt, Answers: cmp.Or(call.input.Text("question"), call.input.Text("message"))})
	case call.tool == "exit_plan_mode":
		story.Propose(id, call.input.Text("summary"))
	case call.tool == "update_todo":
		story.Plan(checklist(call.input.Text("todos")))
	}
}

func narrateResult(data lazyjson.Object, story *agent.Story) {
	id, result, failure := data.Text("toolCallId"), data.Object("result"), data.Object("error")
	fact, waited := story.Take(id)
	rejection, refused := strings.CutPrefix(failure.Text("message"), "The user rejected this tool call")
	// The plain content ends with what hooks added.
	text := cmp.Or(result.Text("detailedContent"), result.Text("content"), failure.Text("message"))
	switch {
	case !waited: // it may have read on from a command that outlasted its own call
		if exit, output := shellResult(text); exit != nil {
			story.Rejoin(shellID(text), "", agent.Command{Exit: exit, Output: cmp.Or(output, agent.Omitted)})
		}
	case fact.Kind == agent.Prompt:
		if lead, answer, _ := strings.Cut(result.Text("content"), ":"); lead == "User selected" || lead == "User responded" {
			story.Answer(id, fact.Answers, strings.TrimSpace(answer))
		}
	case fact.Kind == agent.Ran:
		fact.Command.Refused = refused || failure.Text("code") == "denied" || failure.Text("code") == "rejected"
		exit, output := shellResult(text)
		fact.Command.Finish(cmp.Or(data.Object("shellExecution").Get("exitCode").Int(), exit), func() string { return output })
		if shell := shellID(text); fact.Command.Exit == nil && shell != "" {
			story.Detach(shell, fact)
		} else {
			story.Tell(fact)
		}
	case data.Get("success").True():
		story.Tell(fact)
	}
	if _, reason, given := strings.Cut(rejection, "User feedback:"); refused && given {
		story.Refuse(id+"/refusal", fact.Describe(), strings.TrimSpace(reason))
	} else if failure.Text("code") == "rejected" {
		story.Fail(agent.Interrupted) // the client then waits for the user
	}
}

// checklist reads a plan that is a task list in Markdown.
func checklist(markdown string) []agent.Step {
	var steps []agent.Step
	for line := range strings.Lines(markdown) {
		box, text, _ := strings.Cut(strings.TrimLeft(line, " \t-*"), "] ")
		step := agent.Step{Text: agent.Abridged(strings.TrimSpace(text)), Status: "pending"}
		if strings.EqualFold(box, "[x") {
			step.Status = "completed"
		} else if box != "[ " {
			continue
		}
		steps = append(steps, step)
	}
	return steps
}
