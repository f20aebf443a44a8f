package opencode

import (
	"cmp"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
	"github.com/stateport/stateport/internal/text/prose"
)

// This file reads tool calls, which have the same shape in a hook's payload and in a transcript. Where
// there are two names, the first is that of version 1.

// toolCall returns what a call does. It is zero for a tool that neither runs a command nor reads or edits a file.
func toolCall(tool string, input lazyjson.Object) agent.Fact {
	switch tool {
	case "bash", "shell":
		return agent.Fact{Kind: agent.Ran, Command: agent.Command{Line: input.Text("command"), Dir: input.Text("workdir")}}
	case "edit", "multiedit", "write", "apply_patch", "patch":
		return agent.Fact{Kind: agent.Edited, Files: files(input)}
	case "read":
		return agent.Fact{Kind: agent.Viewed, Files: files(input)}
	}
	return agent.Fact{}
}

func files(input lazyjson.Object) []string {
	if path := cmp.Or(input.Text("filePath"), input.Text("path")); path != "" {
		return []string{path}
	}
	return agent.PatchedFiles(input.Text("patchText"))
}

// shellResult reads the state of a call. It leaves out what plugins added to the output, where it can.
func shellResult(state lazyjson.Object) (exit *int, output string) {
	metadata := state.Object("metadata")
	output = cmp.Or(metadata.Text("output"), state.Text("output"))
	if content := state.Get("content").Objects(); len(content) > 0 {
		output = content[0].Text("text")
	}
	return metadata.Get("exit").Int(), strings.TrimSpace(output)
}

// typed returns what the user wrote in the parts of a message. On the expansion of a command,
// the plugin has noted the command as it was typed, which it can do only in version 1.
func typed(parts []lazyjson.Object, dir string) string {
	for _, part := range parts {
		if command := part.Object("metadata").Object(agent.Program).Text("typed"); command != "" {
			return command
		}
	}
	return prose.OwnWords(agent.Unexpanded(textOf(parts), templates(dir)))
}

// textOf joins the texts among the parts that neither opencode nor a plugin has added.
func textOf(parts []lazyjson.Object) string {
	var texts []string
	for _, part := range parts {
		if part.Text("type") == "text" && !part.Get("synthetic").True() && !part.Get("ignored").True() {
			texts = append(texts, unquoted(strings.TrimSpace(part.Text("text"))))
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// unquoted undoes the quoting that "opencode run" gives a prompt with a space in it.
func unquoted(text string) string {
	inside, opened := strings.CutPrefix(text, `"`)
	inside, closed := strings.CutSuffix(inside, `"`)
	if !opened || !closed || !strings.Contains(inside, " ") || strings.Count(inside, `"`) != strings.Count(inside, `\"`) {
		return text
	}
	return strings.ReplaceAll(inside, `\"`, `"`)
}
