package qwen

import (
	"html"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// inBackground opens the result of a command that goes on in the background.
const inBackground = "Background shell started.\n"

// detach reads the lines of such a result, which name the command's id and the file of its output.
func detach(fact agent.Fact, result string, b *agent.Builder) {
	field := func(label string) string {
		_, rest, _ := strings.Cut(result, "\n"+label+": ")
		value, _, _ := strings.Cut(rest, "\n")
		return value
	}
	fact.Command.OutputFile = field("output file")
	b.Detach(field("id"), fact)
}

// parseNotification reads how commands in the background ended.
func parseNotification(text string, b *agent.Builder) {
	for notification := range strings.SplitSeq(text, "</task-notification>") {
		field := func(name string) string { return html.UnescapeString(agent.Element(notification, name)) }
		if exit := agent.NumberAfter(field("exit-code"), ""); exit != nil || field("result") != "" {
			finish(field("task-id"), exit, field("result"), field("output-file"), b)
		}
	}
}

// readStatuses finds the commands that had ended by the time of a record. Run headless,
// the client writes no notification, only a file of status beside each command's output.
func readStatuses(b *agent.Builder) {
	for _, call := range slices.Clone(b.Detached) {
		output := call.Fact.Command.OutputFile
		agent.Scan(strings.TrimSuffix(output, ".output")+".status", func(status lazyjson.Object) {
			if end := status.Get("endTime").Time(); !end.IsZero() && !end.After(b.Session.Updated) {
				finish(call.ID, status.Get("exitCode").Int(), status.Text("error"), output, b)
			}
		})
	}
}

// finish takes the status from the error, where the client puts that of a failure.
func finish(task string, exit *int, failure, outputFile string, b *agent.Builder) {
	if exit == nil {
		exit = agent.NumberAfter(failure, "exited with code ")
	}
	if task != "" {
		b.FinishDetached(task, "", agent.Command{Exit: exit, Output: agent.Omitted, OutputFile: outputFile})
	}
}
