package codex

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Recognises implements agent.Transcripts.
func (Host) Recognises(record lazyjson.Object) bool {
	switch record.Text("type") {
	case "session_meta", "response_item", "event_msg":
		return record.Object("payload") != nil
	}
	return record.Text("record_type") == "state"
}

// Narrate implements agent.Transcripts. The earliest versions wrote what later
// became the payloads of session_meta and response_item, with no envelope.
func (Host) Narrate(record lazyjson.Object, story *agent.Story) {
	story.At(record.Get("timestamp").Time())
	switch kind := record.Text("type"); kind {
	case "session_meta":
		narrateSession(record.Object("payload"), story)
	case "event_msg":
		narrateEvent(record.Object("payload"), story)
	case "response_item":
		narrateItem(record.Object("payload"), story)
	case "compacted":
		story.Session.Compactions++
		story.Summarise("", summary(record.Object("payload").Text("message")))
	case "":
		narrateSession(record, story)
	default:
		if kind == "message" && record.Text("role") == "user" {
			narrateBareMessage(record.Get("content"), story)
		}
		narrateItem(record, story)
	}
}

func narrateSession(meta lazyjson.Object, story *agent.Story) {
	if session := &story.Session; session.ID == "" {
		session.ID, session.Dir, session.Branch = meta.Text("id"), meta.Text("cwd"), meta.Object("git").Text("branch")
		session.Subagent = meta.Text("parent_thread_id") != "" || meta.Object("source").Get("subagent") != nil
	}
}

// narrateBareMessage reads a user message where no event says what was typed.
func narrateBareMessage(content lazyjson.Value, story *agent.Story) {
	if story.Session.Dir == "" {
		_, rest, _ := strings.Cut(agent.Content(content), "<cwd>")
		story.Session.Dir, _, _ = strings.Cut(rest, "</cwd>")
	}
	story.Prompt("", typed(content))
}

func narrateEvent(event lazyjson.Object, story *agent.Story) {
	switch event.Text("type") {
	case "task_started":
		story.Open()
	case "user_message":
		story.Prompt("", typed(event.Get("message")))
	case "agent_message":
		narrateMessage(event, event.Get("message"), story)
	case "item_completed":
		narrateCompleted(event.Object("item"), story)
	case "thread_rolled_back":
		if turns := event.Get("num_turns").Int(); turns != nil {
			story.WithdrawTurns(*turns)
		}
	case "turn_aborted":
		story.End(agent.Interrupted)
	case "error":
		story.End(errorEnding(event))
	case "task_complete":
		if failure := event.Object("error"); failure != nil {
			story.End(errorEnding(failure))
		} else {
			story.End(agent.Completed)
		}
	}
}

func errorEnding(failure lazyjson.Object) agent.Ending {
	if strings.Contains(string(failure.Get("codex_error_info")), "usage_limit") || strings.Contains(failure.Text("message"), "usage limit") {
		return agent.UsageLimit
	}
	return agent.Errored
}

// narrateCompleted reads the record that later versions write for each thing
// done. It replaces the call that asked for it, which may have another id.
func narrateCompleted(item lazyjson.Object, story *agent.Story) {
	id := item.Text("id")
	switch item.Text("type") {
	case "UserMessage":
		story.Prompt(id, typed(item.Get("content")))
	case "AgentMessage":
		narrateMessage(item, item.Get("content"), story)
	case "Plan":
		propose(item.Text("text"), story)
	case "CommandExecution":
		command := agent.Command{Line: commandLine(item.Get("command")), Dir: localPath(item.Text("cwd"))}
		command.Finish(item.Get("exit_code").Int(), func() string { return agent.Content(item.Get("aggregated_output")) })
		forgetCall(story, id, agent.Ran, command.Line)
		story.Tell(agent.Fact{Kind: agent.Ran, Key: id, Command: command})
	case "FileChange":
		forgetCall(story, id, agent.Edited, "")
		if item.Text("status") == "completed" {
			story.Tell(agent.Fact{Kind: agent.Edited, Key: id, Files: changedFiles(item.Object("changes"))})
		}
	case "SubAgentActivity":
		if item.Text("kind") == "started" {
			story.Session.Spawned = append(story.Session.Spawned, item.Text("agent_thread_id"))
		}
	}
}

// forgetCall compares lines only as far as the first place where a waiting
// call may have been shortened or redacted.
func forgetCall(story *agent.Story, id string, kind agent.Kind, line string) {
	if _, ok := story.Take(id); ok {
		return
	}
	for _, call := range story.Calls {
		waiting := call.Fact.Command.Line
		if cut := strings.IndexAny(waiting, "[…"); call.Fact.Kind == kind && (waiting == line || cut >= 0 && strings.HasPrefix(line, waiting[:cut])) {
			story.Take(call.ID)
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
