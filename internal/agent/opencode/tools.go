package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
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
	if content := slices.Collect(state.Get("content").Objects()); len(content) > 0 {
		output = content[0].Text("text")
	}
	return metadata.Get("exit").Int(), strings.TrimSpace(output)
}
