package opencode

import (
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
	"github.com/stateport/stateport/internal/text/prose"
)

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

// templates returns those of the commands that opencode has in a folder: the user's, the project's and its own.
func templates(dir string) []agent.Template {
	var folders []string
	for _, config := range []string{filepath.Join(dir, ".opencode"), filepath.Join(agent.ProcessUser().Folder("XDG_CONFIG_HOME", ".config"), "opencode")} {
		folders = append(folders, filepath.Join(config, "command"), filepath.Join(config, "commands"))
	}
	return append(agent.Templates(folders...),
		agent.Template{Name: "review", Text: "You are a code reviewer. Your job is to review code changes" + agent.Unknown + "\nInput: $ARGUMENTS\n---" + agent.Unknown},
		agent.Template{Name: "init", Text: "Create or update `AGENTS.md` for this repository." + agent.Unknown + "(honor these):$ARGUMENTS\n## How to investigate" + agent.Unknown})
}
