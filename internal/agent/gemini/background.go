package gemini

import (
	"strings"

	"github.com/stateport/stateport/internal/agent"
)

// backgroundProcess returns the id of the process that a command's result says is in the background, or "".
func backgroundProcess(result string) string {
	result = strings.TrimPrefix(result, "<untrusted_context>\n")
	for _, opening := range []string{"Command is running in background. PID: ", "Command moved to background (PID: "} {
		if rest, ok := strings.CutPrefix(result, opening); ok {
			return rest[:max(strings.IndexAny(rest, ".)"), 0)]
		}
	}
	return ""
}

// parseProcesses reads the one record of how such commands ended, a list that the agent
// may ask for. Its lines are like "- [PID 7] EXITED: `make test` (Exit Code: 2)".
func parseProcesses(list string, b *agent.Builder) {
	for entry := range strings.SplitSeq("\n"+list, "\n- [PID ") {
		process, _, _ := strings.Cut(entry, "]")
		status := strings.TrimSuffix(entry[strings.LastIndexByte(entry, '`')+1:], ")")
		if exit := agent.NumberAfter(status, " (Exit Code: "); exit != nil {
			b.FinishDetached(process, "", agent.Command{Exit: exit, Output: agent.Omitted})
		}
	}
}
