package claude

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// parseSuccess reads the result of a command that was not reported as an error.
func parseSuccess(fact agent.Fact, block, result lazyjson.Object, b *agent.Builder) {
	if task := result.Text("backgroundTaskId"); task != "" || fact.Command.Background {
		b.Detach(task, fact)
		return
	}
	fact.Command.FinishLazily(successStatus(result), func() string {
		if result.Get("stdout").IsText() {
			return printed(result)
		}
		return agent.Content(block.Get("content"))
	})
	b.Add(fact)
}

// parseBackground reads how a command in the background ended. The agent may
// ask for that, and the client sends it a notification, in one of three records.
func parseBackground(record lazyjson.Object, b *agent.Builder) {
	if task := record.Object("toolUseResult").Object("task"); task.Get("exitCode").Int() != nil {
		b.FinishDetached(task.Text("task_id"), "", agent.Command{Exit: task.Get("exitCode").Int(), Output: task.Text("output")})
		return
	}
	text := cmp.Or(agent.Content(record.Get("content")), agent.Content(record.Object("attachment").Get("prompt")))
	if record.Text("type") == "user" {
		text = agent.Content(record.Object("message").Get("content"))
	}
	if !strings.HasPrefix(text, "<task-notification>") {
		return
	}
	for notification := range strings.SplitSeq(text, "</task-notification>") {
		field := func(name string) string { return agent.Element(notification, name) }
		result := agent.Command{Output: agent.Omitted, OutputFile: field("output-file")}
		// The summary quotes the agent's description, and then gives the status.
		if summary := field("summary"); field("status") == "completed" || field("status") == "failed" {
			result.Exit = agent.NumberAfter(strings.TrimSuffix(summary[max(0, strings.LastIndex(summary, "exit code ")):], ")"), "exit code ")
		}
		b.FinishDetached(field("task-id"), field("tool-use-id"), result)
	}
}
