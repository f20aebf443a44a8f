package codex

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Recognises implements agent.Parser.
func (Host) Recognises(record lazyjson.Object) bool {
	switch record.Text("type") {
	case "session_meta", "response_item", "event_msg":
		return record.Object("payload") != nil
	}
	return record.Text("record_type") == "state"
}

// Parse implements agent.Parser. The earliest versions wrote what later
// became the payloads of session_meta and response_item, with no envelope.
func (Host) Parse(record lazyjson.Object, b *agent.Builder) {
	b.At(record.Get("timestamp").Time())
	switch kind := record.Text("type"); kind {
	case "session_meta":
		parseSession(record.Object("payload"), b)
	case "event_msg":
		parseEvent(record.Object("payload"), b)
	case "response_item":
		parseItem(record.Object("payload"), b)
	case "compacted":
		b.Session.Compactions++
		b.Summarise("", summary(record.Object("payload").Text("message")))
	case "":
		parseSession(record, b)
	default:
		if kind == "message" && record.Text("role") == "user" {
			parseBareMessage(record.Get("content"), b)
		}
		parseItem(record, b)
	}
}

func parseSession(meta lazyjson.Object, b *agent.Builder) {
	if session := &b.Session; session.ID == "" {
		session.ID, session.Dir, session.Branch = meta.Text("id"), meta.Text("cwd"), meta.Object("git").Text("branch")
		session.Subagent = meta.Text("parent_thread_id") != "" || meta.Object("source").Get("subagent") != nil
	}
}

// parseBareMessage reads a user message where no event says what was typed.
func parseBareMessage(content lazyjson.Value, b *agent.Builder) {
	if b.Session.Dir == "" {
		b.Session.Dir = agent.Element(agent.Content(content), "cwd")
	}
	b.Prompt("", typed(content))
}

func parseEvent(event lazyjson.Object, b *agent.Builder) {
	switch event.Text("type") {
	case "task_started":
		b.Open()
	case "user_message":
		b.Prompt("", typed(event.Get("message")))
	case "agent_message":
		parseMessage(event, event.Get("message"), b)
	case "item_completed":
		parseCompleted(event.Object("item"), b)
	case "thread_goal_updated":
		parseGoal(event, b)
	case "thread_rolled_back":
		if turns := event.Get("num_turns").Int(); turns != nil {
			b.WithdrawTurns(*turns)
		}
	case "turn_aborted":
		b.End(agent.Interrupted)
	case "token_count":
		b.Allowance = allowanceAfter(event, b.Allowance)
	case "error":
		fail(event, b)
	case "task_complete":
		if failure := event.Object("error"); failure != nil {
			fail(failure, b)
		} else {
			b.End(agent.Completed)
		}
	}
}

// parseCompleted reads the record that later versions write for each thing
// done. It replaces the call that asked for it, which may have another id.
func parseCompleted(item lazyjson.Object, b *agent.Builder) {
	id := item.Text("id")
	switch item.Text("type") {
	case "UserMessage":
		b.Prompt(id, typed(item.Get("content")))
	case "AgentMessage":
		parseMessage(item, item.Get("content"), b)
	case "Plan":
		propose(item.Text("text"), b)
	case "CommandExecution":
		command := agent.Command{Line: commandLine(item.Get("command")), Dir: localPath(item.Text("cwd"))}
		command.FinishLazily(item.Get("exit_code").Int(), func() string { return agent.Content(item.Get("aggregated_output")) })
		forgetCall(b, id, agent.Ran, command.Line)
		b.Add(agent.Fact{Kind: agent.Ran, Key: id, Command: command})
	case "FileChange":
		forgetCall(b, id, agent.Edited, "")
		if item.Text("status") == "completed" {
			b.Add(agent.Fact{Kind: agent.Edited, Key: id, Files: changedFiles(item.Object("changes"))})
		}
	case "SubAgentActivity":
		if item.Text("kind") == "started" {
			b.Session.Spawned = append(b.Session.Spawned, item.Text("agent_thread_id"))
		}
	}
}

// forgetCall drops the waiting call with that id, or else with that command line. Lines are
// compared only up to the first place where the waiting one may have been shortened or redacted.
func forgetCall(b *agent.Builder, id string, kind agent.Kind, line string) {
	if _, ok := b.Take(id); ok {
		return
	}
	for _, call := range b.Calls {
		waiting := call.Fact.Command.Line
		if cut := strings.IndexAny(waiting, "[…"); call.Fact.Kind == kind && (waiting == line || cut >= 0 && strings.HasPrefix(line, waiting[:cut])) {
			b.Take(call.ID)
			return
		}
	}
}

func changedFiles(changes lazyjson.Object) []string {
	var files []string
	for path, change := range changes.All() {
		files = append(files, path)
		if moved := change.Object().Text("move_path"); moved != "" {
			files = append(files, moved)
		}
	}
	return files
}

func localPath(location string) string {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Scheme != "file" {
		return location
	}
	if drive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return parsed.Path
}
