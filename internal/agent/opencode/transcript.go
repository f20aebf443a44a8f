package opencode

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// message is one message of either version, from the database or from an export.
type message struct {
	id string
	// kind is "user" or "assistant", and in version 2 may also be "compaction", "idle" and others.
	kind  string
	info  lazyjson.Object
	parts []lazyjson.Object
}

// newMessage takes the parts of a version 1 message. A version 2 message holds its own.
func newMessage(id, kind string, info lazyjson.Object, parts []lazyjson.Object) message {
	if info.Get("text") != nil {
		parts = []lazyjson.Object{lazyjson.Value(`{"type":"text","text":` + string(info.Get("text")) + `}`).Object()}
	}
	return message{id, cmp.Or(kind, info.Text("role")), info, append(parts, slices.Collect(info.Get("content").Objects())...)}
}

// finished reports whether opencode has stopped rewriting the message.
func (m message) finished() bool {
	switch m.kind {
	case "user":
		return len(m.parts) > 0
	case "assistant":
		return m.info.Object("time").Get("completed") != nil
	}
	return m.info.Text("status") != "running"
}

// Recognises implements agent.Parser, for an exported session.
func (Host) Recognises(record lazyjson.Object) bool {
	return strings.HasPrefix(record.Object("info").Text("id"), "ses") && record.Get("messages") != nil
}

// Parse implements agent.Parser, for an exported session.
func (h Host) Parse(record lazyjson.Object, b *agent.Builder) {
	if !h.Recognises(record) {
		return
	}
	session := record.Object("info")
	b.Session.ID, b.Session.Subagent = session.Text("id"), session.Text("parentID") != ""
	b.Session.Dir = cmp.Or(session.Text("directory"), session.Object("location").Text("directory"))
	for exported := range record.Get("messages").Objects() {
		info := exported.Object("info")
		if info == nil {
			info = exported
		}
		newMessage(info.Text("id"), info.Text("type"), info, slices.Collect(exported.Get("parts").Objects())).parse(b)
	}
}

func (m message) parse(b *agent.Builder) {
	created, previous := m.info.Object("time").Get("created").Time(), b.Session.Updated
	b.At(created)
	switch {
	case m.info.Object("metadata").Text("source") == "goal": // each of its rounds restates the objective
		b.Goal(m.id, html.UnescapeString(agent.Element(m.info.Text("text"), "untrusted_objective")))
		b.SelfStart()
	case m.kind == "user":
		switch text := typed(m.parts, b.Session.Dir); {
		case m.info.Object("metadata").Get("schedule") != nil:
			b.Notice(m.id, text)
		case b.InTurn() && !created.IsZero() && created.Before(previous):
			b.Interject(m.id, text) // a call of the turn ended after it was typed
		case text != "":
			b.Prompt(m.id, text)
		default:
			b.SelfStart()
		}
	case m.kind == "synthetic":
		if about := m.info.Object("metadata"); about.Text("shellID") != "" {
			b.FinishDetached(about.Text("shellID"), "", agent.Command{Exit: about.Get("exit").Int(), Output: backgroundOutput(m.info.Text("text"))})
		}
		b.SelfStart()
	case m.kind == "compaction" && m.info.Text("status") == "completed":
		b.Session.Compactions++
		b.Summarise(m.id, m.info.Text("summary"))
	case m.kind == "assistant" && m.info.Get("summary").True():
		if m.finished() && m.info.Object("error") == nil {
			b.Session.Compactions++
			b.Summarise(m.id, textOf(m.parts))
		}
	case m.kind == "assistant":
		m.parseParts(b)
		if failure := m.info.Object("error"); failure != nil {
			b.NoteLimit(limitOf(failure, b.Session.Updated))
			b.Fail(ending(failure))
		} else if retry := m.info.Object("retry"); retry != nil && !m.finished() {
			b.Fail(ending(retry.Object("error")))
		}
	case m.kind == "idle" && m.info.Text("outcome") == "interrupted":
		b.End(agent.Interrupted)
	case m.kind == "idle" && m.info.Object("error") != nil:
		b.NoteLimit(limitOf(m.info.Object("error"), b.Session.Updated).GivenUp())
		b.End(ending(m.info.Object("error")))
	}
}

func (m message) parseParts(b *agent.Builder) {
	last := m.finished() && m.info.Text("finish") != "tool-calls"
	for i, part := range m.parts {
		// Not a call's own id, which some models use again.
		switch id := m.id + "/" + strconv.Itoa(i); part.Text("type") {
		case "text":
			b.Say(id, textOf(m.parts[i:i+1]), last)
		case "tool":
			parseCall(id, part, b)
		}
	}
}

func parseCall(id string, part lazyjson.Object, b *agent.Builder) {
	tool, state := cmp.Or(part.Text("tool"), part.Text("name")), part.Object("state")
	input, status := state.Object("input"), state.Text("status")
	b.At(cmp.Or(state.Object("time").Get("end").Time(), part.Object("time").Get("completed").Time()))
	b.NoteCall(id)

	rejection, refused := strings.CutPrefix(cmp.Or(state.Text("error"), state.Object("error").Text("message")), "The user rejected permission")
	fact := toolCall(tool, input)
	fact.Key = id
	switch {
	case fact.Kind == agent.Ran:
		if status != "completed" && status != "error" {
			b.Begin(id, fact)
			return
		}
		exit, output := shellResult(state)
		fact.Command.Finish(exit, output)
		fact.Command.Refused = refused || strings.HasPrefix(state.Object("error").Text("type"), "permission")
		if shell := state.Object("metadata").Text("shellID"); exit == nil && shell != "" && status == "completed" {
			fact.Command.Output = "" // it only says that the command goes on
			b.Detach(shell, fact)
		} else {
			b.Add(fact)
		}
	case status != "completed":
	case fact.Kind == agent.Edited:
		b.Add(fact)
	case tool == "todowrite":
		b.Plan(agent.Steps(input.Get("todos"), "content"))
	case tool == "question":
		parseAnswers(id, state, b)
	}
	if _, reason, given := strings.Cut(rejection, "with the following feedback:"); refused && given {
		b.Refuse(id+"/refusal", cmp.Or(fact.Describe(), tool), strings.TrimSpace(reason))
	} else if refused {
		b.Fail(agent.Interrupted)
	}
}

// backgroundOutput returns what a command printed, from the message that tells of its end.
func backgroundOutput(message string) string {
	_, output, _ := strings.Cut(message, "\">\n")
	return cmp.Or(strings.TrimSuffix(output, "\n</shell>"), agent.Omitted)
}

func parseAnswers(id string, state lazyjson.Object, b *agent.Builder) {
	questions := slices.Collect(state.Object("input").Get("questions").Objects())
	answers := slices.Collect(state.Object("metadata").Get("answers").Items())
	for i := range min(len(questions), len(answers)) {
		b.Answer(id+"/"+strconv.Itoa(i), questions[i].Text("question"), strings.Join(answers[i].Texts(), ", "))
	}
}
