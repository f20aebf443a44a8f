package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// parseItem reads what passed between the client and the model.
func parseItem(item lazyjson.Object, b *agent.Builder) {
	id := item.Text("call_id")
	switch item.Text("type") {
	case "message":
		if item.Text("role") == "assistant" {
			parseMessage(item, item.Get("content"), b)
		}
	case "function_call":
		b.NoteCall(id)
		parseFunction(id, item.Text("name"), lazyjson.Value(item.Text("arguments")).Object(), b)
	case "local_shell_call":
		parseFunction(id, "shell", item.Object("action"), b)
	case "custom_tool_call":
		b.NoteCall(id)
		switch item.Text("name") {
		case "apply_patch":
			beginPatch(id, item.Text("input"), "", b)
		case "exec":
			parseScript(id, item.Text("input"), b)
		}
	case "function_call_output", "custom_tool_call_output":
		parseOutput(id, item.Get("output"), b)
	}
}

func parseFunction(id, name string, arguments lazyjson.Object, b *agent.Builder) {
	dir := arguments.Text("workdir")
	switch name {
	case "shell", "shell_command", "container.exec":
		beginCommand(id, commandLine(arguments.Get("command")), dir, b)
	case "exec_command":
		beginCommand(id, arguments.Text("cmd"), dir, b)
	case "write_stdin":
		b.Redirect(processID(string(arguments.Get("session_id"))), id)
	case "apply_patch":
		beginPatch(id, arguments.Text("input"), dir, b)
	case "request_user_input":
		beginQuestions(id, arguments.Get("questions"), b)
	case "update_plan":
		b.Plan(agent.Steps(arguments.Get("plan"), "step"))
	}
}

func parseScript(id, script string, b *agent.Builder) {
	for i, call := range scriptCalls(script) {
		switch call.tool {
		case "exec_command":
			if line := call.get("cmd"); line != "" {
				beginCommand(id+"#"+strconv.Itoa(i), line, call.get("workdir"), b)
			}
		case "update_plan":
			if steps := call.steps(); steps != nil {
				b.Plan(steps)
			}
		}
	}
}

func beginCommand(id, line, dir string, b *agent.Builder) {
	if strings.HasPrefix(line, "apply_patch") {
		beginPatch(id, line, dir, b)
		return
	}
	b.Begin(id, agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: line, Dir: agent.Resolve(b.Session.Dir, dir)}})
}

func beginPatch(id, patch, dir string, b *agent.Builder) {
	files := agent.PatchedFiles(patch)
	for i, path := range files {
		files[i] = agent.Resolve(cmp.Or(dir, b.Session.Dir), path)
	}
	b.Begin(id, agent.Fact{Kind: agent.Edited, Files: files})
}

// parseOutput settles the calls that got no record of their own. A script's
// output is whatever it chose to print, so it is believed only when the script
// ran one command and printed that command's whole result.
func parseOutput(id string, output lazyjson.Value, b *agent.Builder) {
	if slices.ContainsFunc(b.Calls, func(call agent.Call) bool { return strings.HasPrefix(call.ID, id+"?") }) {
		parseAnswers(id, output, b)
	}
	var waiting []string
	for _, call := range b.Calls {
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
	} else if parts := slices.Collect(output.Objects()); len(waiting) == 1 && len(parts) == 2 {
		if printed := parts[1].Text("text"); strings.HasPrefix(printed, `{"chunk_id"`) {
			outcome = parseResult(printed)
		}
	}
	outcome.refused = outcome.exit == nil && len(waiting) == 1 && isRefusal(agent.Content(output))
	for _, call := range waiting {
		settle(call, outcome, b)
	}
}

func settle(call string, outcome result, b *agent.Builder) {
	if outcome.exit == nil && outcome.process != "" {
		// Each poll has only what is new, so the last one is not all of the output.
		if at := slices.IndexFunc(b.Calls, func(c agent.Call) bool { return c.ID == call }); at >= 0 && strings.TrimSpace(outcome.output) != "" {
			b.Calls[at].Fact.Command.Output = agent.Omitted + "\n"
		}
		b.Redirect(call, processID(outcome.process))
		return
	}
	fact, _ := b.Take(call)
	succeeded := outcome.exit != nil && *outcome.exit == 0
	if fact.Kind == agent.Edited && !succeeded {
		return
	}
	if fact.Kind == agent.Ran {
		fact.Command.Refused = outcome.refused
		fact.Command.Finish(outcome.exit, outcome.output)
	}
	b.Add(fact)
}

// processID is what a command left running waits under until it is polled.
func processID(process string) string { return "process " + process }
