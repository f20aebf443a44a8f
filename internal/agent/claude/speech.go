package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Words that the client writes in the user's name.
const (
	interruption    = "[Request interrupted by user"
	summaryOpening  = "This session is being continued from a previous conversation"
	refusalOpening  = "The user doesn't want to"
	pointerToDetail = "If you need specific details from before "
)

// typed returns the part of a user message that the user wrote.
func typed(content lazyjson.Value) string {
	if command := slashCommand(agent.Content(content)); command != "" {
		return command
	}
	text := agent.Typed(content,
		"system-reminder", "task-notification", "user-prompt-submit-hook", "session-start-hook",
		"command-name", "command-message", "command-args",
		"local-command-stdout", "local-command-stderr", "local-command-caveat",
		"bash-input", "bash-stdout", "bash-stderr", "ide_opened_file", "ide_selection")
	text, _, _ = strings.Cut(text, "\n"+pointerToDetail+"exiting plan mode")
	return strings.TrimSpace(text)
}

// slashCommand returns a command as it was typed, if it asks something of the
// agent. A skill or a custom command does, and its record begins with
// command-message. One of the client's own does if a sentence follows it, as after /plan.
func slashCommand(text string) string {
	custom := strings.HasPrefix(text, "<command-message>")
	if !custom && !strings.HasPrefix(text, "<command-name>") {
		return ""
	}
	name, args := agent.Element(text, "command-name"), agent.Element(text, "command-args")
	aboutTheSession := slices.Contains([]string{"/compact", "/rename", "/resume", "/btw", "/feedback", "/bug"}, name)
	asksLittle := len(strings.Fields(args)) < 3 && len(args) < 24
	if name == "/goal" {
		asksLittle = slices.Contains([]string{"", "clear", "stop", "off", "reset", "none", "cancel", "pause", "resume"}, args)
	}
	if !custom && (aboutTheSession || asksLittle) {
		return ""
	}
	return strings.TrimSpace(name + " " + args)
}

// fromUser goes by the marks that the client puts on what it, a schedule or another agent sends.
func fromUser(record lazyjson.Object) bool {
	origin := record.Object("origin").Text("kind")
	return !record.Get("isMeta").True() && record.Text("promptSource") != "system" && (origin == "" || origin == "human")
}

// parseNotice reads a message that is not the user's. No hook has recorded one in which nothing looks typed.
func parseNotice(id, text string, b *agent.Builder) {
	if text == "" {
		b.SelfStart()
	} else {
		b.Notice(id, text)
	}
}

// parseMessage reads a user record. Text beside a tool's result was typed while approving the call.
func parseMessage(record lazyjson.Object, content lazyjson.Value, besideResults bool, b *agent.Builder) {
	id, text := record.Text("uuid"), typed(content)
	switch {
	case record.Get("isCompactSummary").True() || strings.HasPrefix(text, summaryOpening):
		b.Summarise(id, summary(text))
	case strings.HasPrefix(text, interruption) && fromUser(record):
		b.End(agent.Interrupted)
	case besideResults && (text == "" || !fromUser(record)):
	case text == "" || !fromUser(record):
		parseNotice(id, text, b)
	case besideResults:
		b.Interject(id, text)
	default:
		b.Prompt(id, text)
	}
}

// summary leaves out the client's instructions, and the notes that the model made before it wrote the summary.
func summary(text string) string {
	for _, closing := range []string{pointerToDetail, "Please continue the conversation from where", "Continue the conversation from where"} {
		text, _, _ = strings.Cut(text, "\n"+closing)
	}
	if inside := agent.Element(text, "summary"); inside != "" {
		return inside
	}
	for _, opening := range []string{"\nSummary:", "Summary:", "summarized below:", "earlier portion of the conversation."} {
		if _, rest, found := strings.Cut(text, opening); found {
			return strings.TrimSpace(rest)
		}
	}
	return text
}

// parseQueue reads what becomes of a message typed while the agent works. It
// is removed from the queue when the running turn takes it in, and in older
// versions no other record holds it. If it is dequeued, it comes as a prompt.
func parseQueue(record lazyjson.Object, b *agent.Builder) {
	text := typed(record.Get("content"))
	switch record.Text("operation") {
	case "enqueue":
		notification := strings.HasPrefix(text, `{"task_id"`)
		bareCommand := strings.HasPrefix(text, "/") && !strings.Contains(text, " ")
		if !notification && !bareCommand {
			b.Queue(text)
		}
	case "remove":
		if text != "" || record.Get("content") == nil {
			b.Deliver(text)
		}
	case "popAll":
		b.ClearQueue()
	}
}

// parseRefusal reads the reason that the user gave for turning a call down, if they gave one.
func parseRefusal(id string, call agent.Fact, message string, b *agent.Builder) {
	if !strings.HasPrefix(message, refusalOpening) && !strings.HasPrefix(message, "Permission for this tool use was denied") {
		return
	}
	_, reason, _ := strings.Cut(message, "the user said:")
	reason, _, _ = strings.Cut(reason, "\n\nNote: The user's next message")
	reason = strings.TrimSpace(reason)
	if strings.HasPrefix(reason, "The user wants to clarify these questions") {
		return // a button of the question form, and not the user's words
	}
	var what string
	switch {
	case call.Kind == agent.Ran:
		what = call.Command.Line
	case call.Kind == agent.Proposal:
		what = "the plan"
	case len(call.Files) > 0:
		what = "Edit " + filepath.Base(call.Files[0])
	}
	b.Refuse(id+"/refused", what, reason)
}

// parseAnswers reads a filled-in question form. An option is given with its
// description, since its label alone may say little.
func parseAnswers(id string, result lazyjson.Object, b *agent.Builder) {
	n := 0
	for question, value := range result.Object("answers").All() {
		answer := cmp.Or(value.Text(), strings.Join(value.Texts(), ", ")) // several may be ticked
		for asked := range result.Get("questions").Objects() {
			if asked.Text("question") == question {
				answer = agent.Chosen(answer, asked.Get("options"))
			}
		}
		if notes := result.Object("annotations").Object(question).Text("notes"); notes != "" && notes != value.Text() {
			answer += "\n" + notes
		}
		b.Answer(id+"/"+strconv.Itoa(n), question, strings.TrimSpace(answer))
		n++
	}
}
