package opencode

import (
	"path/filepath"

	"github.com/stateport/stateport/internal/agent"
)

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
