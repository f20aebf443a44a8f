package pi

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Discover implements agent.Transcripts. Each project has a folder, unless the user has named one for all.
func (h Host) Discover(search agent.Search) []string {
	home := search.Folder("PI_CODING_AGENT_DIR", ".pi", "agent")
	paths := search.Recent(filepath.Join(home, "sessions"), "*/*.jsonl")
	folders := search.NamedFolders(filepath.Join(home, "settings.json"), filepath.Join(".pi", "settings.json"), "sessionDir")
	if folder := search.Getenv("PI_CODING_AGENT_SESSION_DIR"); folder != "" {
		folders = append(folders, search.Expand(folder))
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		paths = append(paths, search.Recent(folder, "*.jsonl")...)
	}
	return search.Select(h, paths)
}

// nestedErrorSize is where Pi cuts the error of a call that a script made.
const nestedErrorSize = 500

// Recognises implements agent.Parser.
func (Host) Recognises(record lazyjson.Object) bool {
	switch record.Text("type") {
	case "session":
		return record.Get("id").IsText() && record.Get("cwd").IsText()
	case "message":
		return record.Object("message").Get("role").IsText()
	}
	return false
}

// Parse implements agent.Parser. It takes the records in the order of the file; see branches for their tree.
func (Host) Parse(record lazyjson.Object, b *agent.Builder) {
	id, previous := record.Text("id"), b.Session.Updated
	b.At(record.Get("timestamp").Time())
	switch message := record.Object("message"); record.Text("type") {
	case "session":
		b.Session.ID, b.Session.Dir = id, record.Text("cwd")
	case "compaction":
		b.Session.Compactions++
		b.Summarise(id, record.Text("summary"))
	case "custom":
		if record.Text("customType") == agent.Program { // see extension.js
			b.TypedAs(record.Object("data").Text("typed"))
		}
	case "custom_message":
		b.SelfStart()
	case "message":
		switch message.Text("role") {
		case "user":
			parsePrompt(id, message, previous, b)
		case "assistant":
			parseAssistant(id, message, b)
		case "toolResult":
			parseNested(id, message.Object("nestedCalls"), b)
			parseResult(message, b)
		}
	}
}

// parsePrompt knows words that steer a turn under way by their time: they were
// typed before the previous record was written.
func parsePrompt(id string, message lazyjson.Object, previous time.Time, b *agent.Builder) {
	text, typedAt := typed(message.Get("content")), message.Get("timestamp").Time()
	// Before setup, no extension noted what was typed for a template.
	home := agent.ProcessUser().Folder("PI_CODING_AGENT_DIR", ".pi", "agent")
	text = agent.Unexpanded(text, agent.Templates(filepath.Join(b.Session.Dir, ".pi", "prompts"), filepath.Join(home, "prompts")))
	if b.InTurn() && !typedAt.IsZero() && typedAt.Before(previous) {
		b.Interject(id, text)
	} else {
		b.Prompt(id, text)
	}
}

func parseAssistant(id string, message lazyjson.Object, b *agent.Builder) {
	content, reason := message.Get("content"), message.Text("stopReason")
	b.Say(id, agent.Content(content), reason != "toolUse")
	if reason == "stop" {
		b.MayEnd()
	}
	switch reason {
	case "aborted":
		b.End(agent.Interrupted)
	case "error":
		b.NoteLimit(agent.LimitIn(message.Text("errorMessage"), b.Session.Updated))
		b.Fail(agent.ErrorEnding(message.Text("errorMessage")))
	default:
		for block := range content.Objects() {
			if block.Text("type") == "toolCall" {
				parseCall(id, block, b)
			}
		}
	}
}

// parseCall puts the message's id before the call's, which some models use again.
func parseCall(message string, block lazyjson.Object, b *agent.Builder) {
	id := message + "/" + block.Text("id")
	b.Begin(id, toolCall(block.Text("name"), block.Object("arguments")))
	b.Redirect(id, block.Text("id"))
}

// parseNested reads the calls that a script made. Of their results Pi keeps only the start of an error.
func parseNested(message string, nested lazyjson.Object, b *agent.Builder) {
	for call := range nested.Get("calls").Objects() {
		fact, status := toolCall(call.Text("name"), call.Object("arguments")), call.Text("status")
		fact.Key = message + "/" + call.Text("id")
		switch {
		case fact.Kind == agent.Ran:
			exit, output := failure(call.Text("error"))
			if status == "ok" {
				exit, output = new(0), agent.Omitted
			} else if status == "error" && exit == nil && len(output) >= nestedErrorSize {
				exit, output = new(1), output+"\n"+agent.Omitted // the status was cut off with the rest
			}
			fact.Command.Finish(exit, output)
			b.Add(fact)
		case fact.Kind == agent.Edited && status == "ok":
			b.Add(fact)
		}
	}
}

func parseResult(message lazyjson.Object, b *agent.Builder) {
	switch fact, waited := b.Take(message.Text("toolCallId")); {
	case !waited:
	case fact.Kind == agent.Ran:
		exit, output := shellResult(message)
		fact.Command.Finish(exit, output)
		fact.Command.Refused = exit == nil && strings.HasSuffix(output, "Command aborted")
		b.Add(fact)
	case succeeded(message):
		b.Add(fact)
	}
}
