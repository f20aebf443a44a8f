package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// narrateItem reads what passed between the client and the model.
func narrateItem(item lazyjson.Object, story *agent.Story) {
	id := item.Text("call_id")
	switch item.Text("type") {
	case "message":
		if item.Text("role") == "assistant" {
			narrateMessage(item, item.Get("content"), story)
		}
	case "function_call":
		story.Use(id)
		narrateFunction(id, item.Text("name"), lazyjson.Value(item.Text("arguments")).Object(), story)
	case "local_shell_call":
		narrateFunction(id, "shell", item.Object("action"), story)
	case "custom_tool_call":
		story.Use(id)
		switch item.Text("name") {
		case "apply_patch":
			beginPatch(id, item.Text("input"), "", story)
		case "exec":
			narrateScript(id, item.Text("input"), story)
		}
	case "function_call_output", "custom_tool_call_output":
		narrateOutput(id, item.Get("output"), story)
	}
}

func narrateFunction(id, name string, arguments lazyjson.Object, story *agent.Story) {
	dir := arguments.Text("workdir")
	switch name {
	case "shell", "shell_command", "container.exec":
		beginCommand(id, commandLine(arguments.Get("command")), dir, story)
	case "exec_command":
		beginCommand(id, arguments.Text("cmd"), dir, story)
	case "write_stdin":
		story.Redirect(processID(string(arguments.Get("session_id"))), id)
	case "apply_patch":
		beginPatch(id, arguments.Text("input"), dir, story)
	case "request_user_input":
		beginQuestions(id, arguments.Get("questions"), story)
	case "update_plan":
		story.Plan(agent.Steps(arguments.Get("plan"), "step"))
	}
}

func narrateScript(id, script string, story *agent.Story) {
	for i, call := range scriptCalls(script) {
		switch call.tool {
		case "exec_command":
			if line := call.get("cmd"); line != "" {
				beginCommand(id+"#"+strconv.Itoa(i), line, call.get("workdir"), story)
			}
		case "update_plan":
			if steps := call.steps(); steps != nil {
				story.Plan(steps)
			}
		}
	}
}

func beginCommand(id, line, dir string, story *agent.Story) {
	if strings.HasPrefix(line, "apply_patch") {
		beginPatch(id, line, dir, story)
		return
	}
	story.Begin(id, agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: line, Dir: agent.Resolve(story.Session.Dir, dir)}})
}

func beginPatch(id, patch, dir string, story *agent.Story) {
	story.Begin(id, agent.Fact{Kind: agent.Edited, Files: patchedFiles(patch, cmp.Or(dir, story.Session.Dir))})
}

// narrateOutput settles the calls that got no record of their own. A script's
// output is whatever it chose to print, so it is believed only when the script
// ran one command and printed that command's whole result.
func narrateOutput(id string, output lazyjson.Value, story *agent.Story) {
	if slices.ContainsFunc(story.Calls, func(call agent.Call) bool { return strings.HasPrefix(call.ID, id+"?") }) {
		narrateAnswers(id, output, story)
	}
	var waiting []string
	for _, call := range story.Calls {
		if call.ID == id || strings.HasPrefix(call.ID, id+"#") {
			waiting = append(waiting, call.ID)
		}
	}
	if waiting == nil {
		return
	}
	var outcome result
	if waiting[0] == id {
		outcome = parseResult(agent.Content(output))
	} else if parts := slices.Collect(output.Items()); len(waiting) == 1 && len(parts) == 2 {
		if printed := parts[1].Object().Text("text"); strings.HasPrefix(printed, `{"chunk_id"`) {
			outcome = parseResult(printed)
		}
	}
	outcome.refused = outcome.exit == nil && len(waiting) == 1 && isRefusal(agent.Content(output))
	for _, call := range waiting {
		settle(call, outcome, story)
	}
}

func settle(call string, outcome result, story *agent.Story) {
	if outcome.exit == nil && outcome.process != "" {
		// Each poll has only what is new, so the last one is not all of the output.
		if at := slices.IndexFunc(story.Calls, func(c agent.Call) bool { return c.ID == call }); at >= 0 && strings.TrimSpace(outcome.output) != "" {
			story.Calls[at].Fact.Command.Output = agent.Omitted + "\n"
		}
		story.Redirect(call, processID(outcome.process))
		return
	}
	fact, _ := story.Take(call)
	succeeded := outcome.exit != nil && *outcome.exit == 0
	if fact.Kind == agent.Edited && !succeeded {
		return
	}
	if fact.Kind == agent.Ran {
		fact.Command.Refused = outcome.refused
		fact.Command.Finish(outcome.exit, func() string { return outcome.output })
	}
	story.Tell(fact)
}

// processID is what a command left running waits under until it is polled.
func processID(process string) string { return "process " + process }
