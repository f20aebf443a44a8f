package qwen

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Discover implements agent.Transcripts.
func (h Host) Discover(search agent.Search) []string {
	home := search.Folder("QWEN_HOME", ".qwen")
	folders := search.NamedFolders(filepath.Join(home, "settings.json"), filepath.Join(".qwen", "settings.json"), "advanced", "runtimeOutputDir")
	folders = append(folders, home, cmp.Or(search.Expand(search.Getenv("QWEN_RUNTIME_DIR")), home))
	var paths []string
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		paths = append(paths, search.Recent(folder, "projects/*/chats/*.jsonl")...)
	}
	return search.Select(h, paths)
}

// Subagents implements agent.Spawner.
func (Host) Subagents(transcript string, session agent.Session) []string {
	if !filepath.IsLocal(session.ID) {
		return nil
	}
	return agent.Glob(filepath.Join(filepath.Dir(filepath.Dir(transcript)), "subagents", session.ID), "*.jsonl")
}

// afterSummary opens the instructions that the client adds to a compaction's summary.
const afterSummary = "Resume the prior task using the summary above."

// Recognises implements agent.Parser.
func (Host) Recognises(record lazyjson.Object) bool {
	return record.Get("sessionId").IsText() && record.Object("message").Get("parts") != nil
}

// Parse implements agent.Parser.
func (Host) Parse(record lazyjson.Object, b *agent.Builder) {
	id, session := record.Text("uuid"), &b.Session
	if id == "" {
		return
	}
	if session.ID == "" {
		session.ID, session.Dir, session.Subagent = record.Text("sessionId"), record.Text("cwd"), record.Get("isSidechain").True()
	}
	session.Branch = cmp.Or(record.Text("gitBranch"), session.Branch)
	b.At(record.Get("timestamp").Time())
	b.NoteParent(id, record.Text("parentUuid"))
	readStatuses(b)

	parts, payload := record.Object("message").Get("parts"), record.Object("systemPayload")
	switch kind, subtype := record.Text("type"), record.Text("subtype"); {
	case kind == "user" && subtype == "":
		b.Prompt(id, cmp.Or(typed(payload.Get("displayText")), typed(parts)))
	case subtype == "mid_turn_user_message":
		b.Interject(id, cmp.Or(typed(payload.Get("displayText")), typed(parts)))
	case kind == "user": // a schedule, a goal's next round or a notification
		parseNotification(agent.Content(parts), b)
		if text := typed(parts); text != "" {
			b.Notice(id, text)
		}
		b.SelfStart()
	case subtype == "slash_command" && payload.Get("sentToModel").True() && !b.InTurn():
		b.TypedAs(payload.Text("rawCommand"))
	case subtype == "goal_state":
		b.Goal(id, payload.Object("snapshot").Object("goal").Text("objective"))
	case kind == "assistant":
		b.Say(id, agent.Content(parts), true)
		for part := range parts.Objects() {
			parseCall(part.Object("functionCall"), b)
		}
	case kind == "tool_result":
		for part := range parts.Objects() {
			parseResult(part.Object("functionResponse"), record.Object("toolCallResult"), b)
		}
	case subtype == "chat_compression":
		parseCompaction(id, payload, b)
	case subtype == "ui_telemetry":
		parseError(payload.Object("uiEvent"), b)
	}
}

func parseCompaction(id string, payload lazyjson.Object, b *agent.Builder) {
	for first := range payload.Get("compressedHistory").Items() {
		// Without the instructions, the client only dropped the output of old tools.
		if summary, _, ok := strings.Cut(agent.Content(first.Object().Get("parts")), afterSummary); ok {
			b.Session.Compactions++
			b.Summarise(id, strings.TrimSpace(summary))
		}
	}
}

// parseError reads the only trace of a failed request. Those made between turns are the client's own.
func parseError(event lazyjson.Object, b *agent.Builder) {
	if strings.HasSuffix(event.Text("event.name"), "api_error") && !b.Turn.MayBeOver {
		b.NoteLimit(agent.LimitIn(event.Text("error_message"), b.Session.Updated))
		b.Fail(agent.ErrorEnding(string(event.Get("status_code")) + " " + event.Text("error_type") + " " + event.Text("error_message")))
	}
}

func parseCall(call lazyjson.Object, b *agent.Builder) {
	if call == nil {
		return
	}
	id, tool, input := call.Text("id"), call.Text("name"), call.Object("args")
	b.Begin(id, toolCall(tool, input))
	switch tool {
	case "todo_write":
		b.Plan(agent.Steps(input.Get("todos"), "content"))
	case "exit_plan_mode":
		b.Propose(id, input.Text("plan"))
	}
}

func parseResult(response, result lazyjson.Object, b *agent.Builder) {
	id, display := response.Text("id"), result.Object("resultDisplay")
	output, failure := response.Object("response").Text("output"), response.Object("response").Text("error")
	for i, answer := range slices.Collect(display.Get("answers").Objects()) {
		b.Answer(id+"/"+strconv.Itoa(i+1), answer.Text("question"), answer.Text("answer"))
	}
	fact, waited := b.Take(id)
	switch {
	case !waited:
	case fact.Kind == agent.Ran && strings.HasPrefix(output, inBackground):
		detach(fact, output, b)
	case fact.Kind == agent.Ran:
		exit, printed := shellResult(cmp.Or(output, failure))
		if display.Text("type") == "shell_result" {
			exit, printed = display.Get("exitCode").Int(), display.Text("output")
		}
		fact.Command.Refused = result.Text("status") == "cancelled"
		if !fact.Command.Refused {
			fact.Command.Finish(exit, printed)
		}
		b.Add(fact)
	case failure == "":
		b.Add(fact)
	}
	if result.Text("status") == "cancelled" {
		b.Fail(agent.Interrupted)
	}
}
