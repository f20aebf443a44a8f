package codex

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
	"github.com/stateport/stateport/internal/evidence/shell"
)

// commandLine returns a command as it would be typed, be it a string or an
// argument list, which is usually a shell and its script.
func commandLine(command lazyjson.Value) string {
	if command.IsText() {
		return command.Text()
	}
	words := command.Texts()
	if script, ok := shell.Script(words); ok {
		return script
	}
	if len(words) == 2 && words[0] == "apply_patch" {
		return "apply_patch\n" + words[1]
	}
	for i, word := range words {
		if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

// result is what a tool's output says of a command.
type result struct {
	exit    *int
	process string // set while the command is still running
	output  string
	refused bool
}

// parseResult reads any of the forms of a tool's output: JSON with the status
// at the top or under metadata, or header lines down to "Output:".
func parseResult(text string) result {
	if object := lazyjson.Value(text).Object(); object != nil {
		r := result{exit: object.Get("exit_code").Int(), output: object.Text("output")}
		if r.exit == nil {
			r.exit, r.process = object.Object("metadata").Get("exit_code").Int(), string(object.Get("session_id"))
		}
		return r
	}
	header, output, _ := strings.Cut(text, "Output:\n")
	r := result{output: output}
	for line := range strings.Lines(header) {
		for _, label := range []string{"Exit code: ", "Process exited with code "} {
			if exit := agent.NumberAfter(line, label); exit != nil {
				r.exit = exit
			}
		}
		if process, running := strings.CutPrefix(line, "Process running with session ID "); running {
			r.process = strings.TrimSpace(process)
		}
	}
	return r
}

// isRefusal reports whether the user, or their approval policy, turned a command down.
func isRefusal(output string) bool {
	return strings.Contains(output, "rejected by user") || strings.Contains(output, "; reject command")
}
