package copilot

import (
	"cmp"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Recognises implements agent.Parser.
func (Host) Recognises(record lazyjson.Object) bool {
	kind := record.Text("type")
	return (kind == "session.start" || kind == "user.message" || kind == "assistant.message") && record.Object("data") != nil
}

// Parse implements agent.Parser. A subagent's records stand among its parent's. The
// client's own "turns" are requests to the model, and are passed over.
func (Host) Parse(record lazyjson.Object, b *agent.Builder) {
	kind := record.Text("type")
	if strings.HasPrefix(kind, "hook.") {
		return
	}
	id, data := record.Text("id"), record.Object("data")
	b.At(record.Get("timestamp").Time())
	switch kind {
	case "tool.execution_start":
		parseCall(data, b)
	case "tool.execution_complete":
		parseResult(data, b)
	case "permission.requested":
		b.AwaitApproval(data.Object("permissionRequest").Text("toolCallId"), true)
	case "permission.completed":
		b.AwaitApproval(data.Text("toolCallId"), !strings.HasPrefix(data.Object("result").Text("kind"), "approved"))
	}
	if record.Text("agentId") != "" || data.Text("parentToolCallId") != "" {
		return
	}
	switch kind {
	case "session.start":
		b.Session.ID = data.Text("sessionId")
		parsePlace(data.Object("context"), b)
	case "session.resume":
		b.Close()
		parsePlace(data.Object("context"), b)
	case "session.context_changed":
		parsePlace(data, b)
	case "user.message":
		parsePrompt(id, data, b)
	case "assistant.message":
		parseAssistant(id, data, b)
	case "session.task_complete":
		b.Say(id, data.Text("summary"), true)
	case "session.compaction_complete":
		if data.Get("success").True() {
			b.Session.Compactions++
			b.Summarise(id, data.Text("summaryContent"))
		}
	case "session.error", "abort":
		parseStop(kind, data, b)
	case "system.notification":
		b.SelfStart()
		if about := data.Object("kind"); about.Text("type") == "shell_completed" {
			b.FinishDetached(about.Text("shellId"), "", agent.Command{Exit: about.Get("exitCode").Int(), Output: agent.Omitted})
		}
	}
}

func parseAssistant(id string, data lazyjson.Object, b *agent.Builder) {
	mayBeLast := data.Text("phase") != "commentary"
	for range data.Get("toolRequests").Items() {
		mayBeLast = false
	}
	b.Say(id, agent.Content(data.Get("content")), mayBeLast)
	if mayBeLast {
		b.MayEnd()
	}
}

// parseStop reads an error or an abort. One that follows the turn's reply changes nothing.
func parseStop(kind string, data lazyjson.Object, b *agent.Builder) {
	switch {
	case b.Turn.MayBeOver:
	case kind == "abort":
		b.End(agent.Interrupted)
	default:
		b.NoteLimit(limitOf(data, b.Session.Updated))
		b.Fail(agent.ErrorEnding(string(data.Get("statusCode")) + " " + data.Text("errorType") + " " + data.Text("message")))
	}
}

func parsePlace(context lazyjson.Object, b *agent.Builder) {
	b.Session.Dir = cmp.Or(b.Session.Dir, context.Text("cwd"))
	b.Session.Branch = cmp.Or(context.Text("branch"), b.Session.Branch)
}

// parsePrompt tells the user's words from what a skill, a schedule, another agent or autopilot sent in their place.
// Earlier versions do not say how a message was delivered.
func parsePrompt(id string, data lazyjson.Object, b *agent.Builder) {
	// The content is what the user is shown. A hook is told what the model gets.
	text, sent := typed(data.Get("content")), agent.Content(data.Get("transformedContent"))
	source, delivery := data.Text("source"), data.Text("delivery")
	if objective, isGoal := strings.CutPrefix(text, "Autopilot objective: "); isGoal && source == "autopilot-objective" {
		b.Goal(id, objective)
		return
	}
	if source != "" && source != "user" || data.Get("isAutopilotContinuation").True() {
		b.Notice(id, cmp.Or(sent, text))
		return
	}
	if sent != "" && !strings.Contains(sent, text) { // a command was expanded
		b.Notice(id, sent)
	}
	if delivery == "steering" || delivery == "" && b.InTurn() {
		b.Interject(id, text)
	} else {
		b.Prompt(id, text)
	}
}

func parseCall(data lazyjson.Object, b *agent.Builder) {
	id, tool, arguments := data.Text("toolCallId"), data.Text("toolName"), data.Get("arguments")
	b.Begin(id, toolCall(tool, arguments))
	switch strings.ToLower(tool) {
	case "ask_user":
		input := inputOf(arguments)
		b.Begin(id, agent.Fact{Kind: agent.Prompt, Answers: cmp.Or(input.Text("question"), input.Text("message"))})
	case "exit_plan_mode":
		b.Propose(id, inputOf(arguments).Text("summary"))
	case "update_todo":
		b.Plan(checklist(inputOf(arguments).Text("todos")))
	}
}

func parseResult(data lazyjson.Object, b *agent.Builder) {
	id, result, failure := data.Text("toolCallId"), data.Object("result"), data.Object("error")
	fact, waited := b.Take(id)
	rejection, refused := strings.CutPrefix(failure.Text("message"), "The user rejected this tool call")
	// The plain content ends with what hooks added.
	text := cmp.Or(result.Text("detailedContent"), result.Text("content"), failure.Text("message"))
	switch {
	case !waited: // it may have read on from a command that outlasted its own call
		if exit, output := shellResult(text); exit != nil {
			b.FinishDetached(shellID(text), "", agent.Command{Exit: exit, Output: cmp.Or(output, agent.Omitted)})
		}
	case fact.Kind == agent.Prompt:
		if lead, answer, _ := strings.Cut(result.Text("content"), ":"); lead == "User selected" || lead == "User responded" {
			b.Answer(id, fact.Answers, strings.TrimSpace(answer))
		}
	case fact.Kind == agent.Ran:
		fact.Command.Refused = refused || failure.Text("code") == "denied" || failure.Text("code") == "rejected"
		exit, output := shellResult(text)
		fact.Command.Finish(cmp.Or(data.Object("shellExecution").Get("exitCode").Int(), exit), output)
		if shell := shellID(text); fact.Command.Exit == nil && shell != "" {
			b.Detach(shell, fact)
		} else {
			b.Add(fact)
		}
	case data.Get("success").True():
		b.Add(fact)
	}
	if _, reason, given := strings.Cut(rejection, "User feedback:"); refused && given {
		b.Refuse(id+"/refusal", fact.Describe(), strings.TrimSpace(reason))
	} else if failure.Text("code") == "rejected" {
		b.Fail(agent.Interrupted) // the client then waits for the user
	}
}

// limitOf reads a session's error, which the client records once it has stopped retrying.
func limitOf(data lazyjson.Object, at time.Time) *agent.Limit {
	message := data.Text("message")
	switch data.Text("errorCode") {
	case "session_quota_exceeded": // a cap that the user set, and no plan's
		return nil
	case "user_weekly_rate_limited", "quota_exceeded":
		return &agent.Limit{Resets: agent.ResetIn(message, at), Final: true}
	}
	return agent.LimitIn(data.Text("errorType")+" "+message, at).GivenUp()
}
